/* SPDX-License-Identifier: BSD-3-Clause */
/* The widest vector of doubles that this file is being compiled for. */
#pragma once

#include <stdint.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

/* Before a loop of at most 8 turns, whose count is a constant once it is inlined. With gcc's pragma
 * clang unrolls too late to keep a block's sums in registers. */
#ifdef __clang__
#define UNROLL_FULLY _Pragma("clang loop unroll(full)")
#else
#define UNROLL_FULLY _Pragma("GCC unroll 8")
#endif

/* The Makefile sets LANES for the AVX2 set, since a user's -march may allow wider vectors. It also
 * does for the tests that run a set's logic on any CPU. */
#if defined(LANES)
#elif defined(__AVX512F__)
#define LANES 8
#elif defined(__AVX2__)
#define LANES 4
#else
#define LANES 2
#endif

typedef double vec __attribute__((vector_size(LANES * 8)));
typedef double vec_unaligned __attribute__((vector_size(LANES * 8), aligned(8), may_alias));
typedef int64_t vec_bits __attribute__((vector_size(LANES * 8)));

INLINE vec vec_load(const double *from)
{
    return *(const vec_unaligned *)from;
}

INLINE void vec_store(double *to, vec x)
{
    *(vec_unaligned *)to = x;
}

/* For a constant count that is a multiple of LANES. memcpy() would get narrower moves. */
INLINE void vec_copy(double *to, const double *from, int64_t count)
{
    UNROLL_FULLY
    for (int64_t i = 0; i < count; i += LANES)
        vec_store(to + i, vec_load(from + i));
}

/* x -= a[lane] b */
#define NEON_MINUS_PRODUCT(x, a, lane, b)                                                          \
    __asm__ volatile("fmls %0.2d, %1.2d, %2.d[" #lane "]" : "+w"(x) : "w"(b), "w"(a))

/* x - a b, for a register block that leaves few registers free. Given plain C, compilers load
 * several steps' operands ahead of their use, and put sums on the stack to make room. An asm
 * statement keeps its place. With AVX2, gcc does better without one. */
INLINE vec vec_minus_product(vec x, double a, vec b)
{
#if LANES == 2 && defined(__aarch64__)
    NEON_MINUS_PRODUCT(x, a, 0, b);
#elif LANES == 8 && defined(__AVX512F__)
    __asm__ volatile("vfnmadd231pd %2, %1, %0" : "+v"(x) : "v"(_mm512_set1_pd(a)), "v"(b));
#elif LANES == 4 && defined(__AVX2__) && defined(__FMA__)
    /* Tuned for Zen, gcc would not fuse a block of one sum, which would then round differently. */
    x = _mm256_fnmadd_pd(_mm256_set1_pd(a), b, x);
#else
    x -= a * b;
#endif
#if defined(__clang__) && LANES == 4 && defined(__AVX2__)
    __asm__ volatile("" : "+v"(x));
#endif
    return x;
}

INLINE vec vec_abs(vec x)
{
    return (vec)((vec_bits)x & INT64_MAX);
}

/* Gives b where either is NaN. */
INLINE vec vec_max(vec a, vec b)
{
#if LANES == 8 && defined(__AVX512F__)
    return _mm512_max_pd(a, b);
#elif LANES == 4 && defined(__AVX2__)
    return _mm256_max_pd(a, b);
#else
    const vec_bits greater = a > b;
    return (vec)(((vec_bits)a & greater) | ((vec_bits)b & ~greater));
#endif
}
