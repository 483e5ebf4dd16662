/* SPDX-License-Identifier: BSD-3-Clause */
#include "lu/panel.h"

#include "base/arith.h"
#include "base/clock.h"

static int64_t head_length(int64_t width)
{
    return hpl_round_up(width, 32); /* keeps l on a boundary of 256 bytes */
}

static int64_t message_length(int64_t width, int64_t rows)
{
    return head_length(width) + width * hpl_padded(rows);
}

void hpl_panel_create(hpl_panel *panel, hpl_pool *pool, const hpl_matrix *a, MPI_Comm row,
                      hpl_bcast_variant variant, int slot)
{
    const int64_t width = hpl_min(a->cols.nb, a->n);
    const int64_t length = message_length(width, width + hpl_matrix_rows_from(a, width));
    *panel = (hpl_panel){.step = -1, .device = pool->device, .slot = slot};
    panel->memory = hpl_pool_staged(pool, length);
    panel->pivots = hpl_pool_array(pool, width, sizeof(int64_t));
    panel->ready = hpl_pool_event(pool);
    hpl_swap_create(&panel->swap, pool, a->rows, width);
    if (a->cols.procs == 1 || row == MPI_COMM_NULL)
        return;

    const int pieces = hpl_bcast_pieces(length, a->cols.procs);
    panel->downloaded = hpl_pool_array(pool, pieces, sizeof(hpl_event *));
    for (int piece = 0; piece < pieces && hpl_pool_is_real(pool); piece++)
        panel->downloaded[piece] = hpl_pool_event(pool);
    MPI_Comm own;
    MPI_Comm_dup(row, &own);
    const int err = hpl_bcast_create(&panel->bcast, own, variant, length);
    pool->status = err ? err : pool->status;
}

void hpl_panel_destroy(hpl_panel *panel)
{
    hpl_bcast_destroy(&panel->bcast);
}

void hpl_panel_begin(hpl_panel *panel, const hpl_matrix *a, int64_t step)
{
    panel->step = step;
    panel->first = step * a->cols.nb;
    panel->width = hpl_min(a->cols.nb, a->n - panel->first);
    panel->root = hpl_axis_owner(a->cols, panel->first);
    panel->complete = false;

    const int64_t rows = panel->width + hpl_matrix_rows_from(a, panel->first + panel->width);
    const int64_t length = message_length(panel->width, rows);
    panel->message = hpl_staged_range(panel->memory, 0, length);
    panel->l = hpl_staged_shaped(hpl_staged_range(panel->memory, head_length(panel->width), length),
                                 rows, panel->width, hpl_padded(rows), HPL_BY_COLS);
}

/* The part of l in one piece of the message. */
static hpl_staged piece_of_l(const hpl_panel *panel, int piece)
{
    const int64_t head = head_length(panel->width);
    return hpl_staged_range(panel->message, hpl_max(head, hpl_bcast_offset(&panel->bcast, piece)),
                            hpl_max(head, hpl_bcast_offset(&panel->bcast, piece + 1)));
}

/* The pivots are here, and all of l has been queued on `queue`. */
static void complete(hpl_panel *panel, hpl_queue queue)
{
    hpl_swap_plan(&panel->swap, panel->device, queue, panel->first, panel->width, panel->pivots,
                  panel->swap.rows.procs == 1);
    hpl_event_record(panel->device, queue, panel->ready);
    panel->complete = true;
}

static void start_sending(hpl_panel *panel)
{
    double *head = hpl_view_at(panel->message.host, 0, 0);
    for (int64_t i = 0; i < panel->width; i++)
        head[i] = (double)panel->pivots[i];
    hpl_queue_wait(panel->device, HPL_QUEUE_DOWNLOAD, panel->ready);
    for (int piece = 0; piece < panel->bcast.pieces; piece++) {
        hpl_download(panel->device, HPL_QUEUE_DOWNLOAD, piece_of_l(panel, piece));
        hpl_event_record(panel->device, HPL_QUEUE_DOWNLOAD, panel->downloaded[piece]);
    }
}

void hpl_panel_share(hpl_panel *panel)
{
    const bool root = panel->root == panel->bcast.rank;
    if (root)
        complete(panel, HPL_QUEUE_URGENT);
    if (panel->bcast.size == 0)
        return;
    hpl_bcast_start(&panel->bcast, hpl_view_at(panel->message.host, 0, 0), panel->message.host.cols,
                    panel->root);
    panel->state = root ? HPL_PANEL_SENDING : HPL_PANEL_ARRIVING;
    panel->uploaded = 0;
    panel->started = hpl_now();
    if (root)
        start_sending(panel);
}

static void send_downloaded(hpl_panel *panel)
{
    hpl_bcast *bcast = &panel->bcast;
    while (bcast->present < bcast->pieces) {
        if (!hpl_event_done(panel->device, panel->downloaded[bcast->present]))
            return;
        hpl_bcast_send_next(bcast);
    }
    panel->state = HPL_PANEL_FORWARDING;
}

static void upload_arrivals(hpl_panel *panel)
{
    /* Until something has come, the time is the root's for factoring, and not the broadcast's. */
    if (panel->uploaded == 0)
        panel->started = hpl_now();
    hpl_bcast_receive(&panel->bcast);
    for (; panel->uploaded < panel->bcast.present; panel->uploaded++)
        hpl_upload(panel->device, HPL_QUEUE_UPLOAD, piece_of_l(panel, panel->uploaded));
    if (panel->uploaded < panel->bcast.pieces)
        return;

    const double *head = hpl_view_at(panel->message.host, 0, 0);
    for (int64_t i = 0; i < panel->width; i++)
        panel->pivots[i] = (int64_t)head[i];
    complete(panel, HPL_QUEUE_UPLOAD);
    panel->state = HPL_PANEL_FORWARDING;
}

void hpl_panel_advance(hpl_panel *panel, hpl_recorder *recorder)
{
    if (panel->state == HPL_PANEL_SENDING)
        send_downloaded(panel);
    if (panel->state == HPL_PANEL_ARRIVING)
        upload_arrivals(panel);
    if (panel->state == HPL_PANEL_FORWARDING && hpl_bcast_finished(&panel->bcast)) {
        panel->state = HPL_PANEL_IDLE;
        hpl_record(recorder, (hpl_span){HPL_TRACK_NETWORK, 2 * panel->slot, HPL_PHASE_BCAST,
                                        panel->started, hpl_now()});
    }
}

bool hpl_panel_ready(hpl_panel *panel)
{
    return panel->complete && hpl_event_done(panel->device, panel->ready);
}

bool hpl_panel_settled(hpl_panel *panel)
{
    return panel->state == HPL_PANEL_IDLE && hpl_panel_ready(panel);
}
