/* SPDX-License-Identifier: BSD-3-Clause */
#include "comm/bcast.h"

#include "base/arith.h"

enum { RELEASE_TAG, SLOT_TAGS };

/* Which of this node's ranks factors panels in that buffer, after its first use. */
static int root_in(const hpl_bcast_path *path, hpl_columns columns, int buffer)
{
    const hpl_nodes *nodes = &path->channel.nodes;
    const int node = hpl_nodes_own(nodes), sharers = hpl_nodes_ranks_in(nodes, node);
    for (int64_t step = buffer + path->buffers;
         sharers > 1 && step < 2L * nodes->size + path->buffers; step += path->buffers)
        for (int i = 0; i < sharers; i++)
            if (hpl_nodes_pick(nodes, node, i) == hpl_columns_owner(columns, step * columns.nb))
                return i;
    return buffer;
}

/* One buffer more than the slots lets a neighbour lag by a step. If they are a multiple of the
 * steps after which the node's roots repeat, each always has the same root, and lies in that rank's
 * NUMA node. */
void hpl_bcast_path_allocate(hpl_bcast_path *path, hpl_pool *pool, hpl_columns columns)
{
    const int sharers = hpl_nodes_neighbours(&path->channel.nodes) + 1;
    const int period = sharers * (columns.in_turn.reflected ? 2 : 1);
    path->buffers = sharers == 1 ? path->slots : (int)hpl_round_up(path->slots + 1, period);
    path->host = hpl_pool_array(pool, path->buffers, sizeof(hpl_view));
    for (int i = 0; i < path->buffers; i++) {
        const hpl_view buffer =
            hpl_channel_buffer(&path->channel, pool, root_in(path, columns, i), path->length);
        if (path->host)
            path->host[i] = buffer;
    }
}

void hpl_bcast_create(hpl_bcast *bcast, hpl_pool *pool, const hpl_bcast_path *path, int slot)
{
    const hpl_channel *channel = &path->channel;
    const int tag = SLOT_TAGS + slot;
    const int64_t length = path->length;
    *bcast = (hpl_bcast){.path = path};
    for (int i = 0; i < HPL_BCAST_PARTS; i++)
        bcast->parts[i].downloaded = hpl_pool_event(pool);
    hpl_messages_create(&bcast->releases, pool, channel->comm, RELEASE_TAG,
                        hpl_nodes_neighbours(&channel->nodes), 0, 0);
    hpl_messages_create(&bcast->notices, pool, channel->comm, tag, HPL_BCAST_PARTS, 0, 0);
    hpl_messages_create(&bcast->chunks, pool, channel->comm, tag, HPL_BCAST_PARTS, length, length);
    for (int i = 0; i < HPL_BCAST_FANOUT; i++)
        hpl_messages_create(&bcast->sends[i], pool, channel->comm, tag, HPL_BCAST_PARTS, length,
                            length);
}

static const hpl_nodes *nodes_of(const hpl_bcast *bcast)
{
    return &bcast->path->channel.nodes;
}

static int writer_in(const hpl_nodes *nodes, int node, int64_t step, int root)
{
    return hpl_nodes_of(nodes, root) == node ? root : hpl_nodes_pick(nodes, node, hpl_max(step, 0));
}

static int distance_from_root(const hpl_bcast *bcast, int rank)
{
    const hpl_nodes *nodes = nodes_of(bcast);
    return (hpl_nodes_of(nodes, rank) - hpl_nodes_of(nodes, bcast->way.root) + nodes->count) %
           nodes->count;
}

/* Turns a node's distance from the root into its place on the route, and back. They are the same,
 * except that the next root's node trades places with the first. */
static int reordered(const hpl_bcast *bcast, int distance)
{
    const int next = distance_from_root(bcast, bcast->way.next_root);
    if (next == 0)
        return distance;
    return distance == next ? 1 : distance == 1 ? next : distance;
}

/* The writer of the node at that place on the route. */
static int writer_at(const hpl_bcast *bcast, int place)
{
    const hpl_nodes *nodes = nodes_of(bcast);
    const int node =
        (hpl_nodes_of(nodes, bcast->way.root) + reordered(bcast, place)) % nodes->count;
    return writer_in(nodes, node, bcast->step, bcast->way.root);
}

static hpl_route route_of(const hpl_bcast *bcast, int part)
{
    const hpl_nodes *nodes = nodes_of(bcast);
    const int place = reordered(bcast, distance_from_root(bcast, nodes->rank));
    return hpl_bcast_route(bcast->way.variant, nodes->count, place, part);
}

static bool is_root(const hpl_bcast *bcast)
{
    return bcast->way.root == nodes_of(bcast)->rank;
}

static bool is_writer(const hpl_bcast *bcast)
{
    return bcast->writer == nodes_of(bcast)->rank;
}

hpl_view hpl_bcast_begin(hpl_bcast *bcast, int64_t step, hpl_bcast_way way)
{
    const hpl_bcast_path *path = bcast->path;
    const hpl_nodes *nodes = nodes_of(bcast);
    bcast->step = step;
    bcast->way = way;
    bcast->writer = writer_in(nodes, hpl_nodes_own(nodes), step, way.root);
    bcast->count = bcast->downloads = bcast->present = bcast->forwarded = bcast->forwarding = 0;
    hpl_messages_clear(&bcast->releases);
    hpl_messages_clear(&bcast->notices);
    hpl_messages_clear(&bcast->chunks);
    for (int i = 0; i < HPL_BCAST_FANOUT; i++)
        hpl_messages_clear(&bcast->sends[i]);
    if (is_writer(bcast) && step - path->buffers >= path->first_step)
        hpl_notices_expect(&bcast->releases, &path->channel);
    return path->host[(step + path->buffers) % path->buffers];
}

void hpl_bcast_add(hpl_bcast *bcast, hpl_staged part)
{
    hpl_messages *chunks = &bcast->chunks;
    if (!is_writer(bcast))
        hpl_notice_expect(&bcast->notices, bcast->writer);
    else if (!is_root(bcast))
        hpl_messages_add(chunks, part.host, writer_at(bcast, route_of(bcast, bcast->count).from));
    else if (nodes_of(bcast)->count > 1)
        hpl_messages_add(chunks, part.host, bcast->way.root); /* only to be forwarded */
    assert(bcast->count < HPL_BCAST_PARTS);
    bcast->parts[bcast->count].data = part;
    bcast->parts[bcast->count++].chunks_end = chunks->count;
}

bool hpl_bcast_writable(hpl_bcast *bcast)
{
    return hpl_notices_arrived(&bcast->releases, bcast->releases.count);
}

/* Passes on the first `chunks` chunks. A later target gets the room that the earlier ones leave. */
static void forward(hpl_bcast *bcast, int chunks)
{
    for (; bcast->forwarded < chunks; bcast->forwarded++) {
        if (bcast->forwarded == bcast->parts[bcast->forwarding].chunks_end)
            bcast->forwarding++;
        const hpl_route route = route_of(bcast, bcast->forwarding);
        for (int i = 0; i < route.targets; i++)
            hpl_messages_add_chunk(&bcast->sends[i], bcast->chunks.chunks[bcast->forwarded],
                                   writer_at(bcast, route.to[i]));
    }
    int64_t window = bcast->path->window;
    for (int i = 0; i < HPL_BCAST_FANOUT; i++) {
        hpl_messages_send(&bcast->sends[i], window);
        window -= bcast->sends[i].in_flight;
    }
}

/* The next part is now in the buffer. */
static void take_part(hpl_bcast *bcast)
{
    if (is_writer(bcast))
        hpl_notify_neighbours(&bcast->path->channel, bcast->notices.tag);
    if (!is_root(bcast))
        hpl_upload(bcast->path->device, HPL_QUEUE_URGENT, bcast->parts[bcast->present].data);
    bcast->present++;
}

static void advance_root(hpl_bcast *bcast)
{
    while (bcast->present < bcast->downloads &&
           hpl_event_done(bcast->path->device, bcast->parts[bcast->present].downloaded))
        take_part(bcast);
    forward(bcast, bcast->present > 0 ? bcast->parts[bcast->present - 1].chunks_end : 0);
}

static void advance_writer(hpl_bcast *bcast)
{
    if (!hpl_bcast_writable(bcast))
        return;
    hpl_messages_receive(&bcast->chunks);
    const int received = hpl_messages_test(&bcast->chunks);
    forward(bcast, received);
    while (bcast->present < bcast->count && bcast->parts[bcast->present].chunks_end <= received)
        take_part(bcast);
}

static void advance_neighbour(hpl_bcast *bcast)
{
    while (bcast->present < bcast->count &&
           hpl_notices_arrived(&bcast->notices, bcast->present + 1))
        take_part(bcast);
}

void hpl_bcast_advance(hpl_bcast *bcast)
{
    if (is_root(bcast))
        advance_root(bcast);
    else if (is_writer(bcast))
        advance_writer(bcast);
    else
        advance_neighbour(bcast);
}

void hpl_bcast_publish(hpl_bcast *bcast, int parts)
{
    while (bcast->present < parts)
        take_part(bcast);
    advance_root(bcast);
}

void hpl_bcast_publish_rest(hpl_bcast *bcast)
{
    hpl_device *device = bcast->path->device;
    for (int i = bcast->present; i < bcast->count; i++) {
        hpl_download(device, HPL_QUEUE_URGENT, bcast->parts[i].data);
        hpl_event_record(device, HPL_QUEUE_URGENT, bcast->parts[i].downloaded);
    }
    bcast->downloads = bcast->count;
}

bool hpl_bcast_finished(const hpl_bcast *bcast)
{
    bool finished = bcast->present == bcast->count;
    for (int i = 0; i < HPL_BCAST_FANOUT; i++)
        finished &= bcast->sends[i].ended == bcast->sends[i].count;
    return finished;
}

void hpl_bcast_release(hpl_bcast *bcast, int next_root)
{
    const hpl_nodes *nodes = nodes_of(bcast);
    const int64_t next_use = bcast->step + bcast->path->buffers;
    const int writer = writer_in(nodes, hpl_nodes_own(nodes), next_use, next_root);
    if (writer != nodes->rank)
        hpl_notify(&bcast->path->channel, writer, RELEASE_TAG);
}
