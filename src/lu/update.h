/* SPDX-License-Identifier: BSD-3-Clause */
/* What the tasks of the trailing update do. Nothing here blocks. */
#pragma once

#include "lu/panel.h"
#include "lu/tasks.h"

/* Moves the tasks that have finished a step on to their next. */
void hpl_updates_collect(hpl_updates *updates);
/* Lets the load balancer hand out work, and keeps the time. */
void hpl_updates_advance(hpl_updates *updates);
/* Whether all tasks have finished that step. */
bool hpl_updates_are_past(const hpl_updates *updates, int64_t step);
/* The flops that the steps up to that one still have to do, were all ranks as far as this one. */
double hpl_updates_backlog(const hpl_updates *updates, int64_t step);

/* A task's step, in order. The panel is that of task->step. */

/* Whether its columns have had all earlier steps, from whichever tasks. */
bool hpl_task_columns_ready(hpl_update_task *task);
void hpl_task_swap_rows(hpl_update_task *task, const hpl_panel *panel);
/* Returns whether the rows of U have come, and L is where the task needs it. It is then ready. */
bool hpl_task_collect_operands(hpl_update_task *task, const hpl_panel *panel);
void hpl_task_solve_and_multiply(hpl_update_task *task, const hpl_panel *panel);
