cmake_minimum_required(VERSION 3.16)
project(user LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

find_package(gpufloat 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(with_shared threads.cpp)
target_link_libraries(with_shared gpufloat::gpufloat Threads::Threads)
add_executable(with_static threads.cpp)
target_link_libraries(with_static gpufloat::static Threads::Threads)
