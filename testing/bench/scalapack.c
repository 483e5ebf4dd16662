/* SPDX-License-Identifier: BSD-3-Clause */
/* mpirun -np RANKS scalapack N NB P Q: ScaLAPACK's pdgesv, with one thread for each rank. */
#include "peer.h"

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int p, int q);
void pdgesv_(const int *n, const int *nrhs, double *a, const int *ia, const int *ja,
             const int *a_descriptor, int *pivots, double *b, const int *ib, const int *jb,
             const int *b_descriptor, int *info);

static double gesv(int context, hpl_place place, int n, int nb)
{
    static int pivots[2000000];
    const hpl_axis row_axis = hpl_cyclic_axis(nb, place.p, place.row);
    const hpl_axis col_axis = hpl_cyclic_axis(nb, place.q, place.col);
    const int rows = (int)hpl_axis_local(row_axis, n);
    const int cols = (int)hpl_axis_local(col_axis, n);
    const int ld = (int)hpl_padded_for_cpu(rows);
    const int a_descriptor[] = {1, context, n, n, nb, nb, 0, 0, ld};
    const int b_descriptor[] = {1, context, n, 1, nb, nb, 0, 0, ld};
    const int one = 1;
    double *a = peer_matrix(n, row_axis, col_axis, rows, cols + 1);
    int info;

    MPI_Barrier(MPI_COMM_WORLD);
    const double start = hpl_now();
    pdgesv_(&n, &one, a, &one, &one, a_descriptor, pivots, a + (int64_t)cols * ld, &one, &one,
            b_descriptor, &info);
    double seconds = hpl_now() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    free(a);
    return info ? 0 : hpl_lu_flops(n) / seconds;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        hpl_fatal("usage: scalapack N NB P Q");
    int rank, context;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hpl_blas_single_thread();
    const hpl_place place = hpl_grid_place(peer_number(argv[3]), peer_number(argv[4]), false, rank);
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "R", place.p, place.q);
    gesv(context, place, 1000, peer_number(argv[2])); /* a warm-up */
    const double rate = gesv(context, place, peer_number(argv[1]), peer_number(argv[2]));
    if (rank == 0)
        printf("%.2f\n", rate / 1e9);
    MPI_Finalize();
    return rate == 0;
}
