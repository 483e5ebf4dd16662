/* SPDX-License-Identifier: BSD-3-Clause */
/* The GPU solver on hard matrices, under the simulator: the scaled residual with inverted blocks,
 * beside that with substitution and that of LAPACK's dgesv. */
#include "base/arith.h"
#include "base/error.h"
#include "device/cpu/cpu.h"
#include "device/cuda/cuda_device.h"
#include "lu/state.h"
#include "tuning/tuning.h"

#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *pivots, double *b,
            const int *ldb, int *info);

enum { N = 520, NB = 256, MOST_LOSS = 8 };

/* Residuals below this are all as good: the benchmark's own matrix gives about 0.005. */
static const double negligible = 1e-3;

static hpl_engine engine;
static hpl_grid grid;
static double a[N][N + 1]; /* with b */

static double draw(void)
{
    return drand48() - 0.5;
}

/* Elements, with i and j from 0. Most are from Higham's test matrices. */

static double uniform(int i, int j)
{
    (void)i, (void)j;
    return draw();
}

static double signs(int i, int j)
{
    return copysign(1, uniform(i, j));
}

static double graded_rows(int i, int j)
{
    return uniform(i, j) * pow(1e-16, (double)(i * 37 % N) / N);
}

static double graded_columns(int i, int j)
{
    return graded_rows(j, i);
}

static double hilbert(int i, int j)
{
    return 1.0 / (i + j + 1);
}

static double chebyshev_vandermonde(int i, int j)
{
    return cos(i * acos((double)j / (N - 1)));
}

static double fiedler(int i, int j)
{
    return abs(i - j);
}

static double orthogonal(int i, int j)
{
    return sqrt(2.0 / (N + 1)) * sin((i + 1) * (j + 1) * M_PI / (N + 1));
}

static double riemann(int i, int j)
{
    return (j + 2) % (i + 2) == 0 ? i + 1 : -1;
}

static double ris(int i, int j)
{
    return 0.5 / (N - i - j - 0.5);
}

/* Singular values from 1 down to 1e-14, between two orthogonal matrices. */
static double ill_conditioned(int i, int j)
{
    static double q[N][N], singular[N];
    for (int row = 0; row < N && i + j == 0; row++) {
        singular[row] = pow(1e-14, (double)row / (N - 1));
        for (int col = 0; col < N; col++)
            q[row][col] = orthogonal(row, col);
    }
    double sum = 0;
    for (int l = 0; l < N; l++)
        sum += q[i][l] * singular[l] * q[j * 7 % N][l];
    return sum;
}

/* L U, where L has -0.9 below its diagonal. That gives a block of 128 an inverse of about 1e35. */
static double with_huge_inverse_of_l(int i, int j)
{
    static double above[N];
    const double u = i < j ? draw() : i == j;
    above[j] = i == 0 ? 0 : above[j];
    const double element = u - 0.9 * above[j];
    above[j] += u;
    return element;
}

static void fill(double (*element)(int, int))
{
    srand48(1);
    for (int i = 0; i < N; i++) {
        a[i][N] = 0;
        for (int j = 0; j < N; j++)
            a[i][N] += (a[i][j] = element(i, j)) * (j % 3 - 0.7);
    }
}

/* As the benchmark scales it. */
static double residual_of(const double *x)
{
    double r = 0, norm = 0, x_norm = 0, b_norm = 0;
    for (int i = 0; i < N; i++) {
        long double sum = -a[i][N];
        double row_norm = 0;
        for (int j = 0; j < N; j++) {
            sum += (long double)a[i][j] * x[j];
            row_norm += fabs(a[i][j]);
        }
        r = isfinite(sum) ? fmax(r, fabs((double)sum)) : INFINITY;
        norm = fmax(norm, row_norm);
        x_norm = fmax(x_norm, fabs(x[i]));
        b_norm = fmax(b_norm, fabs(a[i][N]));
    }
    return r / (DBL_EPSILON / 2 * (norm * x_norm + b_norm) * N);
}

static double lapacks_residual(void)
{
    static double by_columns[N + 1][N];
    int pivots[N], info = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= N; j++)
            by_columns[j][i] = a[i][j];
    dgesv_(&(int){N}, &(int){1}, by_columns[0], &(int){N}, pivots, by_columns[N], &(int){N}, &info);
    assert_int_equal(info, 0);
    return residual_of(by_columns[N]);
}

static double own_residual(bool inverted)
{
    const hpl_device_ops *usual = engine.device->ops;
    hpl_device_ops ops = *usual;
    ops.invert_blocks = inverted ? ops.invert_blocks : NULL;
    engine.device->ops = &ops;
    const hpl_lu_params params = {.n = N, .nb = NB, .nbmin = 4, .ndiv = 2, .depth = 1};
    const hpl_lu_tuning tuning = hpl_tune(&params, grid.place, engine);
    hpl_lu *lu = NULL;
    assert_int_equal(hpl_lu_create(&lu, &params, &tuning, &grid, engine), HPL_OK);

    hpl_pool *pool = &lu->pools[HPL_DEVICE_SLAB];
    const hpl_view pinned = hpl_pool_pinned(pool, N * (N + 1L));
    memcpy(hpl_view_at(pinned, 0, 0), a, sizeof a);
    hpl_copy(engine.device, HPL_QUEUE_BULK, hpl_view_shaped(pinned, N, N + 1, N + 1, HPL_BY_ROWS),
             lu->a.slabs[HPL_DEVICE_SLAB].view);
    hpl_lu_result result;
    assert_int_equal(hpl_lu_solve(lu, (hpl_lu_observer){0}, &result), HPL_OK);
    const double residual = residual_of(result.x);
    hpl_lu_destroy(lu);
    engine.device->ops = usual;
    return residual;
}

/* How many times the residual with inverted blocks is the smaller of the other two. */
static double loss_on(const char *name, double (*element)(int, int))
{
    fill(element);
    const double lapack = lapacks_residual();
    const double substituted = own_residual(false), inverted = own_residual(true);
    print_message("%-24s LAPACK %.1e, substitution %.1e, inverted blocks %.1e\n", name, lapack,
                  substituted, inverted);
    return inverted / fmax(fmin(lapack, substituted), negligible);
}

#define LOSS_ON(matrix) loss_on(#matrix, matrix)

static void hard_matrices_lose_little(void **state)
{
    (void)state;
    const double losses[] = {
        LOSS_ON(uniform),         LOSS_ON(signs),
        LOSS_ON(graded_rows),     LOSS_ON(graded_columns),
        LOSS_ON(hilbert),         LOSS_ON(chebyshev_vandermonde),
        LOSS_ON(fiedler),         LOSS_ON(orthogonal),
        LOSS_ON(riemann),         LOSS_ON(ris),
        LOSS_ON(ill_conditioned),
    };
    for (int i = 0; i < HPL_LENGTH(losses); i++)
        assert_true(losses[i] < MOST_LOSS);
}

/* This is the method's limit, and shows that the test above can fail. */
static void a_matrix_made_to_defeat_them_does(void **state)
{
    (void)state;
    assert_true(LOSS_ON(with_huge_inverse_of_l) > MOST_LOSS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_matrices_lose_little),
        cmocka_unit_test(a_matrix_made_to_defeat_them_does),
    };
    int provided, count;
    hpl_gpu gpu;
    unsetenv("CUDA_VISIBLE_DEVICES");
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    hpl_blas_single_thread();
    hpl_grid_create(&grid, MPI_COMM_WORLD, 1, 1, false);
    if (hpl_kernels_select(&engine.kernels, "blas") ||
        hpl_team_create(&engine.team, (hpl_team_options){.threads = 1}) ||
        hpl_cpu_open(&engine.cpu, engine.team, engine.kernels) || hpl_cuda_list(&gpu, 1, &count) ||
        hpl_cuda_open(&engine.device, &gpu))
        hpl_fatal("%s", hpl_error());
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hpl_device_close(engine.device);
    hpl_device_close(engine.cpu);
    hpl_team_destroy(engine.team);
    hpl_grid_destroy(&grid);
    MPI_Finalize();
    return failures;
}
