/* The rows of the table of steps, by the file that holds them. */
#pragma once

#include "conformance/step.h"

/* write.c */
extern const struct shape create_shape, update_shape, delete_shape, publish_shape, emit_shape,
    transaction_shape;
step_check create_check, update_check, delete_check, publish_check, emit_check, transaction_check;
step_run create_run, update_run, delete_run, undelete_run, publish_run, emit_run, transaction_run;

/* org.c */
extern const struct shape query_step_shape;
step_check define_check, move_check, fault_step_check, reprocess_check, query_step_check;
step_run define_run, expire_run, move_run, fault_run, heal_run, reprocess_run, query_step_run;

/* time.c */
extern const struct shape wait_shape, until_shape;
step_run advance_run, wait_run, until_run;

/* subject.c */
extern const struct shape start_shape, channel_choice_shape, kill_shape;
step_run start_run, stop_run, kill_run, restart_run, trigger_run, post_step_run;
