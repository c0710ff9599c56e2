/* The table of settings: how each may be spelt, and when it applies. */
#pragma once

#include "sender/settings.h"

#include <jansson.h>

extern const char *const settings_event_types[];
extern const char *const settings_replay_presets[];

/* Our own key for a setting's label; `label` itself if it is none. */
const char *settings_table_key(const char *label);

/* `given` with our own keys and words in place of the screens' labels, checked against the table. A setting
 * may be given under two spellings if one is null. The result is a new reference. */
struct node *settings_table_spell(const struct node *given, GError **error);

/* The settings of `merged` that apply, as a new reference. Fails at one of `given` that does not, or at
 * `given` if one that the channel needs is missing. */
struct node *settings_table_apply(const struct node *merged, const struct node *given, unsigned *traits,
                                  GError **error);

/* Adds the screens' labels to the `definitions` of a JSON Schema, if `sender_shape` is among them. */
void settings_table_describe_labels(json_t *definitions);

/* The type of event that a channel name's prefix stands for, or -1. */
int settings_table_type_of(const char *channel_name);

/* Whether the mapping `settings` has this word under `key`. */
bool settings_say(const struct node *settings, const char *key, const char *word);
