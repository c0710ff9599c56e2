/* What one subscriber gets of a PushTopic: the events that pass its filter, without the fields it may not
 * see. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct auth_user;
struct streaming;
struct topic_view;

/* Checks a subscription to `name`, such as /topic/T?Industry='Energy', and fails with a Bayeux error. `*view`
 * is left NULL if the subscriber gets every event whole, as on any other kind of channel. */
bool topic_view_open(struct streaming *streaming, const char *name, const struct auth_user *user,
                     struct topic_view **view, GError **error);
void topic_view_free(struct topic_view *view); /* takes NULL too */

/* `data` is the JSON of an event's message. */
bool topic_view_accepts(const struct topic_view *view, const char *data);

/* Removes the hidden fields from the `data` that `out` holds from `start` on. */
void topic_view_trim(const struct topic_view *view, GString *out, size_t start);
