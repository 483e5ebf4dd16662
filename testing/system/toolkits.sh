# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# configure on invented CUDA toolkits, which have only what it looks for.
. "$(dirname "$0")/lib.sh"

# toolkit FOLDER CUBLAS-FOLDER: of version 12.4.
toolkit() {
    mkdir -p "$1"/{bin,include,lib64} "$2"/{include,lib64} || return
    echo '#define CUBLAS_VER_MAJOR 12' >"$2/include/cublas_v2.h"
    echo 'static int cudaGetDeviceCount(int *count) { return !count; }' >"$1/include/cuda_runtime_api.h"
    cat >"$1/bin/nvcc" <<END
#!/bin/sh
case \$1 in
--version) echo 'Cuda compilation tools, release 12.4, V12.4.131' ;;
--dryrun) echo '#\$ _HERE_=$PWD/$1/bin' >&2 ;;
--list-gpu-code) echo sm_90 ;;
*) echo 'int kernel;' | mpicc -x c -c - -o hpl-conftest.o ;;
esac
END
    chmod +x "$1/bin/nvcc" && ar cr "$1/lib64/libcudart_static.a"
}

# finds FOLDER CUBLAS-FOLDER OPTION: with this build's other options. It works on a copy, since the
# source may be configured in place.
finds() {
    local options
    eval "options=($("$BUILD/config.status" --config))"
    mkdir -p src && cp -r --no-preserve=mode "$SOURCE"/{configure,build-aux,setup} . &&
        cp -r --no-preserve=mode "$SOURCE"/src/{base,lu} src &&
        expect 0 sh configure "${options[@]}" --srcdir=. --no-create --without-opencl NVCC= "$3" &&
        has "CUDA +12.4 in $PWD/$1, " config.log &&
        has "define HPL_CUBLAS_LIBDIR \"$(realpath "$2")/lib64\"" config.log
}

plain() {
    toolkit cuda cuda && finds cuda cuda --with-cuda="$PWD/cuda"
}
check "a toolkit that has its own cuBLAS" plain

# The SDK's module puts a wrapper on PATH.
hpc_sdk() {
    toolkit sdk/cuda/12.4 sdk/math_libs/12.4 && mkdir -p sdk/compilers/bin &&
        printf '#!/bin/sh\nexec %q "$@"\n' "$PWD/sdk/cuda/12.4/bin/nvcc" >sdk/compilers/bin/nvcc &&
        chmod +x sdk/compilers/bin/nvcc &&
        PATH=$PWD/sdk/compilers/bin:$PATH finds sdk/cuda/12.4 sdk/math_libs/12.4 --with-cuda
}
check "NVIDIA's HPC SDK, whose cuBLAS lies apart from the toolkit" hpc_sdk

finish
