/* Replay IDs. CometD shows a position on the org's bus as a number; Pub/Sub sends the same number as eight
 * big-endian bytes, usually followed by a text that has a two-byte length and is empty. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { REPLAY_ID_SHORT = 8, REPLAY_ID_LONG = 10 };

/* Fills `bytes` with the long form. Its first REPLAY_ID_SHORT bytes are the short one. */
void replay_id_encode(int64_t position, uint8_t bytes[REPLAY_ID_LONG]);

/* Reads the position from the short form, or from a longer one whose tail is well formed. */
bool replay_id_decode(const uint8_t *bytes, size_t size, int64_t *position);

/* Reads what a person may configure: a decimal position, which gives the long form, or "base64:" and the
 * bytes. The caller owns the result; NULL if `text` is neither. */
GBytes *replay_id_parse(const char *text);

/* Appends "base64:" and the bytes, which replay_id_parse reads back exactly. */
void replay_id_format(GString *out, const uint8_t *bytes, size_t size);
