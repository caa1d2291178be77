# Installs what the tests lack into .tools/, and puts it where they look. Source it from the root.
tools=$PWD/.tools

# cmake builds SoftFloat; ptxas and LLVM judge which chip has which instruction; nvcc, NVRTC, clang
# and Triton compile, and nvdisasm shows machine code; mpmath knows true values; lavapipe stands in for a card.
install_test_tools() {
    if [ ! -e "$tools/python/with-nvrtc" ]; then
        python3 -m venv "$tools/python"
        "$tools/python/bin/pip" install --quiet 'cmake<4' 'nvidia-cuda-runtime==13.0.*' \
            'nvidia-cuda-nvcc==13.0.88' 'nvidia-nvvm==13.0.88' 'nvidia-cuda-crt==13.0.88' \
            'nvidia-cuda-cccl==13.0.*' 'nvidia-cuda-nvrtc==13.0.88' 'mpmath==1.3.*'
        touch "$tools/python/with-nvrtc"
    fi
    if [ ! -e "$tools/triton/complete" ]; then
        python3 -m venv "$tools/triton"
        "$tools/triton/bin/pip" install --quiet --no-compile triton==3.9.0 nvidia-cuda-nvdisasm==13.2.86
        touch "$tools/triton/complete"
    fi
    if [ ! -d "$tools/cuda-11/nvidia/cuda_nvrtc" ]; then
        "$tools/python/bin/pip" install --quiet --upgrade --target "$tools/cuda-11" \
            nvidia-cuda-nvcc-cu11==11.8.89 nvidia-cuda-nvrtc-cu11==11.8.89 nvidia-cuda-runtime-cu11==11.8.89
    fi
    if [ ! -x "$tools/llvm/bin/ld.lld" ]; then
        rm -rf "$tools/llvm"
        micromamba create --quiet --yes --prefix "$tools/llvm" --channel conda-forge llvm-tools=22.1.2 lld=22.1.2
    fi
    if [ ! -x "$tools/clang/bin/clang-22" ]; then
        micromamba create --quiet --yes --prefix "$tools/clang" --channel conda-forge clang-22=22.1.5
    fi
    install_amd_compiler
    if [ ! -d "$tools/lavapipe/share/vulkan/icd.d" ]; then
        micromamba create --quiet --yes --prefix "$tools/lavapipe" --channel conda-forge \
            mesa-lavapipe=26.2 libvulkan-loader
    fi
    CLANG=$tools/clang/bin/clang-22
    GPUFLOAT_CACHE=$tools/cache
    LAVAPIPE=$tools/lavapipe
    LLVM_BIN=$tools/llvm/bin
    PATH=$tools/python/bin:$LLVM_BIN:$PATH
    PTXAS=$(find "$tools/python" -name ptxas -type f)
    OLD_PTXAS=$tools/cuda-11/nvidia/cuda_nvcc/bin/ptxas
    NVCC=$(dirname "$PTXAS")/nvcc
    CUDA_HOME=$(dirname "$(dirname "$PTXAS")")
    OLD_CUDA=$tools/cuda-11
    NVDISASM=$(find "$tools/triton" -path '*/cu13/*' -name nvdisasm -type f)
    TRITON_PYTHON=$tools/triton/bin/python
    export CLANG CUDA_HOME GPUFLOAT_CACHE LAVAPIPE LLVM_BIN NVCC NVDISASM OLD_CUDA OLD_PTXAS PATH PTXAS TRITON_PYTHON
}

# clang, with AMD's device libraries.
install_amd_compiler() {
    if [ ! -e "$tools/rocm/lib/amdgcn/bitcode/ocml.bc" ]; then
        micromamba create --quiet --yes --prefix "$tools/rocm" --channel conda-forge \
            clang-19=19.1.7 rocm-device-libs=6.4.3
    fi
    export ROCM_PATH="$tools/rocm"
}

install_pkg_config() {
    if [ ! -x "$tools/pkg-config/bin/pkg-config" ]; then
        micromamba create --quiet --yes --prefix "$tools/pkg-config" --channel conda-forge pkg-config
    fi
    export PKG_CONFIG="$tools/pkg-config/bin/pkg-config"
}

# torchao and NVIDIA's Model Optimizer judge MX and NVFP4.
install_torch() {
    if [ ! -e "$tools/torch/complete" ]; then
        micromamba create --quiet --yes --prefix "$tools/torch" --channel conda-forge \
            python=3.11 pytorch-cpu=2.13 pip
        "$tools/torch/bin/pip" install --quiet --root-user-action ignore torchao==0.18.0 \
            nvidia-modelopt==0.49.0
        touch "$tools/torch/complete"
    fi
    export TORCH_PYTHON="$tools/torch/bin/python"
}

# Where rustup cannot add the target, its standard library is built from conda-forge's rust-src.
install_wasm_target() {
    target=wasm32-unknown-unknown
    version=$(rustc -V | cut -d' ' -f2)
    wasm=$tools/wasm-$version
    if [ ! -d "$wasm/sysroot" ]; then
        [ -d "$(rustc --print target-libdir --target $target)" ] && return
        rustup target add $target 2>/dev/null && return
        micromamba create --quiet --yes --prefix "$wasm/source" --channel conda-forge "rust-src=$version"
        mkdir -p "$wasm/seed/src" "$wasm/staged/lib/rustlib/$target/lib"
        printf '[package]\nname = "seed"\nedition = "2024"\n[workspace]\n' >"$wasm/seed/Cargo.toml"
        : >"$wasm/seed/src/lib.rs"
        RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zforce-unstable-if-unmarked \
            __CARGO_TESTS_ONLY_SRC_ROOT="$wasm/source/lib/rustlib/src/rust/library" \
            cargo build --release --manifest-path "$wasm/seed/Cargo.toml" --target $target \
            --target-dir "$wasm/build" -Zbuild-std=std,panic_abort
        cp "$wasm/build/$target/release/deps/"*.rlib "$wasm/build/$target/release/deps/"*.rmeta \
            "$wasm/staged/lib/rustlib/$target/lib/"
        mv "$wasm/staged" "$wasm/sysroot"
    fi
    export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="--sysroot=$wasm/sysroot"
}
