/* SPDX-License-Identifier: BSD-3-Clause */
/* Broadcasts a panel along a process row, part by part, from device to device. Nothing blocks.
 *
 * In each node one rank, the writer, fills a host buffer: the root
 * in its own node, and elsewhere one that receives the parts and forwards them on BCAST's route.
 * It tells its neighbours of each part, and they upload it from that same buffer. A buffer is
 * written again only after all of them have released it. */
#pragma once

#include "comm/messages.h"
#include "comm/route.h"
#include "matrix/columns.h"

enum { HPL_BCAST_PARTS = 37 };

/* What a row's broadcasts have in common. */
typedef struct {
    hpl_channel channel;
    hpl_device *device;
    int64_t window;     /* the doubles that a broadcast may have in flight */
    int slots;          /* broadcasts that may be under way at once */
    int64_t length;     /* of the longest */
    int64_t first_step; /* 0 or -1 */

    int buffers;
    hpl_view *host; /* step k uses host[k mod buffers] */
} hpl_bcast_path;

/* Set all but the buffers first. Step k's root is the owner of block column k. Collective over the
 * node, even if the pool has failed. */
void hpl_bcast_path_allocate(hpl_bcast_path *path, hpl_pool *pool, hpl_columns columns);

typedef struct {
    hpl_staged data;
    int chunks_end;        /* the chunks of this part and of all before it */
    hpl_event *downloaded; /* on the root */
} hpl_bcast_part;

typedef struct {
    hpl_bcast_variant variant;
    int root;
    int next_root; /* its node comes first on the route */
} hpl_bcast_way;

typedef struct {
    const hpl_bcast_path *path;
    int64_t step;
    hpl_bcast_way way;
    int writer;

    hpl_bcast_part parts[HPL_BCAST_PARTS];
    int count;
    int downloads; /* on the root: leading parts whose download is queued, if they need one */
    int present;   /* leading parts that are in the buffer. Their uploads are on the urgent queue */
    int forwarded; /* chunks */
    int forwarding; /* the part that the last of them is in */
    hpl_messages releases, notices;
    hpl_messages chunks, sends[HPL_BCAST_FANOUT];
} hpl_bcast;

/* The steps use the slots' broadcasts in turn. Borrows the path. */
void hpl_bcast_create(hpl_bcast *bcast, hpl_pool *pool, const hpl_bcast_path *path, int slot);

/* Every rank begins each step in turn, after it has released the slot's last one. Returns the
 * host buffer, a vector of path->length doubles. All ranks then add the same parts of it, each with
 * its twin on the device, and advance. */
hpl_view hpl_bcast_begin(hpl_bcast *bcast, int64_t step, hpl_bcast_way way);
/* The part's host twin is what MPI gets. */
void hpl_bcast_add(hpl_bcast *bcast, hpl_staged part);
void hpl_bcast_advance(hpl_bcast *bcast);

/* The root writes nothing into the host twin until this is true. */
bool hpl_bcast_writable(hpl_bcast *bcast);
/* On the root: the host twins of the first `parts` parts are final, and may go. */
void hpl_bcast_publish(hpl_bcast *bcast, int parts);
/* On the root: the other parts will be final in device memory once the urgent queue's present work
 * is done. They go as they are downloaded. */
void hpl_bcast_publish_rest(hpl_bcast *bcast);

/* Whether all is here and all has left. */
bool hpl_bcast_finished(const hpl_bcast *bcast);
/* Once it has finished, and this rank's device and threads are done with the host twin. The buffer
 * is next used path->buffers steps later, by that root. If there is no such step, it is not called.
 */
void hpl_bcast_release(hpl_bcast *bcast, int next_root);
