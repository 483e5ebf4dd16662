/* SPDX-License-Identifier: BSD-3-Clause */
/* Which bulk task goes first: the one that a panel will need soonest. */
#pragma once

#include "lu/tasks.h"

/* The doubles that the task's row exchange may have in flight now. */
int64_t hpl_task_window(const hpl_update_task *task);

/* The column group's task that is to be launched now, with its queue set; NULL if none is. */
hpl_update_task *hpl_next_group_task(hpl_updates *updates);
