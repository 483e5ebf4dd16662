/* SPDX-License-Identifier: BSD-3-Clause */
#include "lu/trial.h"

#include "base/arith.h"
#include "base/clock.h"
#include "base/error.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { VERIFIED_ROWS = 16 };

/* The operands are separate stretches of the rows of one random matrix. */
typedef enum { OPERAND_C, OPERAND_U, OPERAND_L } operand;

static hpl_origin origin_of(operand which, int64_t row)
{
    const hpl_axis whole = {INT32_MAX, 1, 0};
    return (hpl_origin){(int64_t)1 << 40, whole, whole, ((int64_t)which << 32) + row, 0};
}

static hpl_view add_matrix(hpl_pool *pool, int64_t rows, int64_t cols)
{
    const int64_t ld = hpl_padded(cols);
    return hpl_view_shaped(hpl_pool_vector(pool, rows * ld), rows, cols, ld, HPL_BY_ROWS);
}

int hpl_trial_create(hpl_trial *trial, hpl_device *device, int64_t m, int64_t n, int64_t k)
{
    *trial = (hpl_trial){.pool = {.device = device, .on_host = device->on_host}};
    hpl_pool *pool = &trial->pool;
    hpl_update *update = &trial->update;
    const int64_t ld = hpl_padded(k);
    const hpl_staged l11 = hpl_staged_shaped(hpl_pool_staged(pool, k * ld), k, k, ld, HPL_BY_COLS);
    const hpl_staged moves = hpl_pool_staged(pool, k);
    update->l11 = l11.device;
    update->to_u = moves.device;
    update->l21 = hpl_view_transposed(add_matrix(pool, k, m));
    update->source = add_matrix(pool, k, n);
    update->scratch = hpl_view_cols(add_matrix(pool, k, n + HPL_SCRATCH_PAD), 0, n);
    update->c = add_matrix(pool, m, n);
    update->top = hpl_view_rows(update->c, 0, 0);
    if (pool->status)
        return pool->status;

    /* With L11 the identity, U stays as random as it was made, however deep the update. */
    memset(hpl_view_at(l11.host, 0, 0), 0, (size_t)(k * ld) * sizeof(double));
    hpl_move *list = (hpl_move *)hpl_view_at(moves.host, 0, 0);
    for (int32_t i = 0; i < k; i++)
        list[i] = (hpl_move){i, i};
    hpl_upload(device, HPL_QUEUE_BULK, l11);
    hpl_upload(device, HPL_QUEUE_BULK, moves);
    hpl_generate(device, HPL_QUEUE_BULK, origin_of(OPERAND_L, 0), hpl_view_transposed(update->l21));
    hpl_generate(device, HPL_QUEUE_BULK, origin_of(OPERAND_U, 0), update->source);
    hpl_generate(device, HPL_QUEUE_BULK, origin_of(OPERAND_C, 0), update->c);
    hpl_device_drain(device);
    return HPL_OK;
}

void hpl_trial_destroy(hpl_trial *trial)
{
    hpl_pool_destroy(&trial->pool);
}

double hpl_trial_run(hpl_trial *trial, int64_t times)
{
    const hpl_update *update = &trial->update;
    const double k = (double)update->l11.rows;
    const double flops = (2 * (double)update->c.rows + k - 1) * k * (double)update->c.cols;
    const double start = hpl_now();
    for (int64_t i = 0; i < times; i++)
        hpl_apply(trial->pool.device, HPL_QUEUE_BULK, update);
    hpl_device_drain(trial->pool.device);
    return (double)times * flops / (hpl_now() - start);
}

/* `want` and `u` are room for a row each. */
static double row_error(const hpl_update *update, int64_t i, const double *got, double *want,
                        double *u)
{
    const int64_t n = update->c.cols;
    const int64_t k = update->l11.rows;
    hpl_random_fill(origin_of(OPERAND_C, i), 1, n, want, n);
    for (int64_t p = 0; p < k; p++) {
        double l;
        hpl_origin of_l = origin_of(OPERAND_L, p);
        of_l.col = i;
        hpl_random_fill(of_l, 1, 1, &l, 1);
        hpl_random_fill(origin_of(OPERAND_U, p), 1, n, u, n);
        for (int64_t j = 0; j < n; j++)
            want[j] -= l * u[j];
    }
    /* Either sum has k + 1 terms, none above 1/2. */
    const double allowed = DBL_EPSILON * (double)(k + 1) * (double)(k + 1) / 2;
    double worst = 0;
    for (int64_t j = 0; j < n; j++)
        worst = isfinite(got[j]) ? fmax(worst, fabs(got[j] - want[j]) / allowed) : INFINITY;
    return worst;
}

int hpl_trial_verify(hpl_trial *trial, double *error)
{
    hpl_device *device = trial->pool.device;
    const hpl_view c = trial->update.c;
    const hpl_view got = hpl_pool_staged(&trial->pool, c.cols).host;
    double *rows = hpl_pool_array(&trial->pool, 2 * c.cols, sizeof(double));
    if (trial->pool.status)
        return trial->pool.status;

    hpl_generate(device, HPL_QUEUE_BULK, origin_of(OPERAND_C, 0), c);
    hpl_trial_run(trial, 1);
    *error = 0;
    const int64_t count = hpl_min(VERIFIED_ROWS, c.rows);
    for (int64_t sample = 0; sample < count; sample++) {
        const int64_t i = (c.rows - 1) * sample / hpl_max(count - 1, 1);
        hpl_copy(device, HPL_QUEUE_BULK, hpl_view_rows(c, i, 1), got);
        hpl_device_drain(device);
        *error =
            fmax(*error, row_error(&trial->update, i, hpl_view_at(got, 0, 0), rows, rows + c.cols));
    }
    return HPL_OK;
}
