/* SPDX-License-Identifier: BSD-3-Clause */
/* A non-blocking broadcast of doubles, pipelined in pieces. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Numbered as in HPL.dat. In a modified form the rank after the root, which factors the next panel,
 * is served first and forwards nothing. */
typedef enum {
    HPL_BCAST_RING,
    HPL_BCAST_RING_MODIFIED,
    HPL_BCAST_TWO_RINGS,
    HPL_BCAST_TWO_RINGS_MODIFIED,
    HPL_BCAST_LONG, /* the pieces are dealt out, and each goes round a ring from where it lands */
    HPL_BCAST_LONG_MODIFIED,
    HPL_BCAST_MPI,
} hpl_bcast_variant;

enum { HPL_BCAST_FANOUT = 3 };

/* One piece's way through one rank. Ranks count from the root; `from` is -1 there. */
typedef struct {
    int from, targets, to[HPL_BCAST_FANOUT];
} hpl_route;

hpl_route hpl_bcast_route(hpl_bcast_variant variant, int size, int rank, int piece);

/* How many pieces `count` doubles travel in; it never falls as count grows. */
int hpl_bcast_pieces(int64_t count, int size);

typedef struct {
    MPI_Comm comm;
    int size, rank, root;
    hpl_bcast_variant variant;
    double *data;
    int64_t count;
    int pieces;
    int present; /* the leading pieces that are here and have been passed on */
    MPI_Request *receives, *sends;
    int *completed;
} hpl_bcast;

/* Local. Takes over `comm`, which nothing else may use. Destroy accepts a zeroed object. */
int hpl_bcast_create(hpl_bcast *bcast, MPI_Comm comm, hpl_bcast_variant variant, int64_t max_count);
void hpl_bcast_destroy(hpl_bcast *bcast);

/* Every rank starts it, once its last broadcast has finished. Borrows `data` until this one has. */
void hpl_bcast_start(hpl_bcast *bcast, double *data, int64_t count, int root);
/* Where a piece starts in the data; piece == bcast->pieces gives the end. */
int64_t hpl_bcast_offset(const hpl_bcast *bcast, int piece);

/* On the root: piece number bcast->present is filled in, and may go. */
void hpl_bcast_send_next(hpl_bcast *bcast);
/* Elsewhere: forwards what has come, and raises bcast->present. */
void hpl_bcast_receive(hpl_bcast *bcast);
/* Whether all is here and all has left. */
bool hpl_bcast_finished(hpl_bcast *bcast);
