/* SPDX-License-Identifier: BSD-3-Clause */
/* Included before each of the solver's files, and the back end's device.c, this lets
 * LEAVE_OUT=FILE:LINE switch off the wait or notice on that line, as if it had been forgotten. */
#pragma once

#include "lu/state.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline bool left_out(const char *path, int line)
{
    const char *wanted = getenv("LEAVE_OUT");
    char here[64];
    snprintf(here, sizeof here, "%s:%d", strrchr(path, '/') + 1, line);
    return wanted && strcmp(wanted, here) == 0;
}

#define hpl_event_done(...) (left_out(__FILE__, __LINE__) || hpl_event_done(__VA_ARGS__))
#define hpl_queue_wait(...) (left_out(__FILE__, __LINE__) ? (void)0 : hpl_queue_wait(__VA_ARGS__))
#define hpl_queue_follow(...)                                                                      \
    (left_out(__FILE__, __LINE__) ? (void)0 : hpl_queue_follow(__VA_ARGS__))
#define hpl_wait_for_urgent(...)                                                                   \
    (left_out(__FILE__, __LINE__) ? (void)0 : hpl_wait_for_urgent(__VA_ARGS__))
#define hpl_notices_arrived(...) (left_out(__FILE__, __LINE__) || hpl_notices_arrived(__VA_ARGS__))
#define hpl_messages_ended(...) (left_out(__FILE__, __LINE__) || hpl_messages_ended(__VA_ARGS__))
#define hpl_notify(...) (left_out(__FILE__, __LINE__) ? (void)0 : hpl_notify(__VA_ARGS__))
#define hpl_notify_neighbours(...)                                                                 \
    (left_out(__FILE__, __LINE__) ? (void)0 : hpl_notify_neighbours(__VA_ARGS__))
#undef HPL_WAIT_UNTIL
#define HPL_WAIT_UNTIL(waiter, condition)                                                          \
    for (hpl_progress(waiter); !left_out(__FILE__, __LINE__) && !(condition);                      \
         hpl_progress(waiter))                                                                     \
    hpl_team_help((waiter)->team)

#define UNLESS_LEFT_OUT(call) (left_out(__FILE__, __LINE__) ? cudaSuccess : (call))
#define cudaEventQuery(...) UNLESS_LEFT_OUT(cudaEventQuery(__VA_ARGS__))
#define cudaStreamWaitEvent(...) UNLESS_LEFT_OUT(cudaStreamWaitEvent(__VA_ARGS__))
#define cudaStreamSynchronize(...) UNLESS_LEFT_OUT(cudaStreamSynchronize(__VA_ARGS__))
