/* SPDX-License-Identifier: BSD-3-Clause */
#include "lu/dealer.h"

#include "base/arith.h"
#include "base/clock.h"

#include <math.h>

/* The rates measured at the start count for as much as this long a run. */
static const double FIRST_RATES_S = 0.05;
static const double KEPT_EACH_STEP = 0.75;

enum {
    CACHE_LINE = 8,      /* columns */
    GPU_TILE = 128,      /* likewise; a GPU pays for whole tiles */
    BANDS_AT_FINEST = 4, /* in an update; for each the CPU packs L anew, and the GPU solves */
};

static void meter_tick(hpl_meter *meter, double seconds)
{
    meter->unaccounted_s += meter->busy ? seconds : 0;
}

static void meter_add(hpl_meter *meter, double flops)
{
    if (flops == 0)
        return;
    meter->flops += flops;
    meter->total_flops += flops;
    meter->seconds += meter->unaccounted_s;
    meter->unaccounted_s = 0;
}

static void meter_age(hpl_meter *meter)
{
    if (meter->seconds > FIRST_RATES_S) {
        meter->flops *= KEPT_EACH_STEP;
        meter->seconds *= KEPT_EACH_STEP;
    }
}

static bool is_automatic(const hpl_dealer *dealer)
{
    return dealer->fixed_share == HPL_AUTO_SHARE;
}

static double cpu_share(const hpl_dealer *dealer)
{
    if (!is_automatic(dealer))
        return dealer->fixed_share;
    const double cpu = dealer->cpu_meter.flops / dealer->cpu_meter.seconds;
    const double gpu = dealer->gpu_meter.flops / dealer->gpu_meter.seconds;
    return cpu / (cpu + gpu);
}

/* The GPU's columns come in multiples of this. */
static int64_t granule(const hpl_dealer *dealer, const hpl_deal *deal)
{
    return is_automatic(dealer) && deal->update.host.c.cols > GPU_TILE ? GPU_TILE : CACHE_LINE;
}

void hpl_dealer_create(hpl_dealer *dealer, hpl_pool *pool, hpl_device *cpu,
                       const hpl_offload *offload, int64_t m, int64_t n, int64_t k)
{
    *dealer = (hpl_dealer){
        .cpu = cpu,
        .fixed_share = hpl_offload_uses_cpu(offload) ? offload->cpu_share : 0,
        .cpu_meter = {.flops = offload->cpu_flops * FIRST_RATES_S, .seconds = FIRST_RATES_S},
        .gpu_meter = {.flops = offload->gpu.gemm_flops * FIRST_RATES_S, .seconds = FIRST_RATES_S},
    };
    hpl_stream_create(&dealer->stream, pool, m, n, k, hpl_offload_budget(offload));
}

bool hpl_dealer_uses_cpu(const hpl_dealer *dealer)
{
    return dealer->fixed_share != 0;
}

void hpl_dealer_add(hpl_dealer *dealer, hpl_deal *deal, double host_part)
{
    const int64_t n = deal->update.host.c.cols;
    /* The next panel waits for an urgent update, so both sides should finish that one together. */
    const double share = fmin(cpu_share(dealer) / (deal->urgent ? 1 : host_part), 1);
    deal->left = deal->on_cpu = 0;
    deal->right = deal->update.unfinished = n;
    const int64_t unit = granule(dealer, deal);
    const int64_t for_gpu = llround((1 - share) * (double)n / (double)unit) * unit;
    deal->border = share == 0 ? 0 : hpl_max(n - for_gpu, 0);

    hpl_deal **place = &dealer->deals;
    while (*place && ((*place)->urgent || !deal->urgent))
        place = &(*place)->next;
    deal->next = *place;
    *place = deal;
}

static int64_t narrowest_band(const hpl_dealer *dealer, const hpl_deal *deal)
{
    return hpl_round_up(hpl_ceil_div(deal->update.host.c.cols, BANDS_AT_FINEST),
                        granule(dealer, deal));
}

/* Of its `own` columns the CPU leaves some that the GPU may come to take. */
static int64_t cpu_band(const hpl_dealer *dealer, const hpl_deal *deal, int64_t own)
{
    if (!is_automatic(dealer) || deal->urgent)
        return own;
    const int64_t most_of_it = hpl_round_up(2 * own / 3, granule(dealer, deal));
    return hpl_min(own, hpl_max(most_of_it, narrowest_band(dealer, deal)));
}

/* Past the border a side takes only what it will finish before the other would have. */
static int64_t past_border(const hpl_dealer *dealer, const hpl_deal *deal, double share)
{
    const int64_t left = deal->right - deal->left;
    const int64_t fair = (int64_t)(share * (double)left);
    if (!is_automatic(dealer) || fair < granule(dealer, deal))
        return 0;
    return hpl_min(hpl_round_up(fair, granule(dealer, deal)), left);
}

static bool deal_to_gpu(hpl_dealer *dealer, bool may_cross)
{
    for (hpl_deal *deal = dealer->deals; deal; deal = deal->next) {
        const int64_t own = hpl_max(deal->right - hpl_max(deal->border, deal->left), 0);
        const int64_t past = may_cross ? past_border(dealer, deal, 1 - cpu_share(dealer)) : 0;
        const int64_t n = hpl_min(own > 0 ? own : past, dealer->stream.width);
        if (n > 0) {
            deal->right -= n;
            hpl_stream_take(&dealer->stream, &deal->update, deal->right, n);
            return true;
        }
    }
    return false;
}

static void start_on_cpu(const hpl_dealer *dealer, hpl_deal *deal, int64_t n)
{
    const hpl_queue queue = deal->urgent ? HPL_QUEUE_URGENT : HPL_QUEUE_BULK;
    hpl_update band = deal->update.host;
    band.top = hpl_view_cols(band.top, deal->left, n);
    band.c = hpl_view_cols(band.c, deal->left, n);
    band.source = hpl_view_cols(band.source, deal->left, n);
    band.scratch = hpl_view_cols(band.scratch, 0, n);
    hpl_apply(dealer->cpu, queue, &band);
    hpl_event_record(dealer->cpu, queue, deal->cpu_done);
    deal->left += n;
    deal->on_cpu = n;
}

/* One band of each deal at a time. Returns whether the CPU has any. */
static bool deal_to_cpu(hpl_dealer *dealer, bool may_cross)
{
    bool busy = false;
    for (hpl_deal *deal = dealer->deals; deal; deal = deal->next) {
        const int64_t own = hpl_max(hpl_min(deal->border, deal->right) - deal->left, 0);
        const int64_t past = may_cross && !busy ? past_border(dealer, deal, cpu_share(dealer)) : 0;
        const int64_t n = own > 0 ? cpu_band(dealer, deal, own) : past;
        if (deal->on_cpu == 0 && n > 0)
            start_on_cpu(dealer, deal, n);
        busy |= deal->on_cpu > 0;
    }
    return busy;
}

static void collect_from_cpu(hpl_dealer *dealer, hpl_deal *deal)
{
    if (deal->on_cpu == 0 || !hpl_event_done(dealer->cpu, deal->cpu_done))
        return;
    const hpl_view l21 = deal->update.l21;
    meter_add(&dealer->cpu_meter, 2 * (double)l21.rows * (double)l21.cols * (double)deal->on_cpu);
    deal->update.unfinished -= deal->on_cpu;
    deal->on_cpu = 0;
}

void hpl_dealer_advance(hpl_dealer *dealer, bool resident_work)
{
    const double now = hpl_now();
    meter_tick(&dealer->cpu_meter, now - dealer->polled);
    meter_tick(&dealer->gpu_meter, now - dealer->polled);
    dealer->polled = now;

    for (hpl_deal *deal = dealer->deals; deal; deal = deal->next)
        collect_from_cpu(dealer, deal);
    dealer->cpu_meter.busy = deal_to_cpu(dealer, false) || deal_to_cpu(dealer, true);

    /* With one band still under way, the next one's upload overlaps it. */
    hpl_stream *stream = &dealer->stream;
    do
        meter_add(&dealer->gpu_meter, hpl_stream_advance(stream));
    while (hpl_stream_has_room(stream) &&
           (deal_to_gpu(dealer, false) ||
            deal_to_gpu(dealer, !resident_work && stream->issued - stream->retired <= 1)));
    dealer->gpu_meter.busy = resident_work || hpl_stream_busy(stream);

    for (hpl_deal **place = &dealer->deals; *place;) {
        if ((*place)->update.unfinished == 0)
            *place = (*place)->next;
        else
            place = &(*place)->next;
    }
}

void hpl_dealer_credit(hpl_dealer *dealer, double flops)
{
    meter_add(&dealer->gpu_meter, flops);
}

void hpl_dealer_end_step(hpl_dealer *dealer)
{
    meter_age(&dealer->cpu_meter);
    meter_age(&dealer->gpu_meter);
}
