# Defines gpufloat::gpufloat, the shared library, and gpufloat::static.
if(NOT TARGET gpufloat::gpufloat)
  get_filename_component(_gpufloat_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

  add_library(gpufloat::gpufloat SHARED IMPORTED)
  set_target_properties(gpufloat::gpufloat PROPERTIES
    IMPORTED_LOCATION "${_gpufloat_prefix}/lib/@SHARED_LIBRARY@"
    INTERFACE_INCLUDE_DIRECTORIES "${_gpufloat_prefix}/include")

  string(REPLACE " " ";" _gpufloat_system_libraries "@SYSTEM_LIBRARIES@")
  add_library(gpufloat::static STATIC IMPORTED)
  set_target_properties(gpufloat::static PROPERTIES
    IMPORTED_LOCATION "${_gpufloat_prefix}/lib/libgpufloat.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_gpufloat_prefix}/include"
    INTERFACE_LINK_LIBRARIES "${_gpufloat_system_libraries}")
endif()
