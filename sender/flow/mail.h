/* The `mail` step. A scenario journals the mail; `orgsim send` first hands it to an SMTP server. */
#pragma once

#include "sender/flow/steps.h"

extern const struct shape mail_shape, mail_server_shape;

step_check mail_check;
step_take mail_take;

/* Checks the flow's `smtp` key, which may be missing. */
bool mail_check_server(const struct node *server, GError **error);
