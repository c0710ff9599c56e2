/* Salesforce record IDs: 15 case-sensitive characters, the first three naming the object, and a
 * three-character suffix that makes the 18-character form safe to compare without case. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    RECORD_ID_PREFIX_LENGTH = 3,
    RECORD_ID_SHORT_LENGTH = 15,
    RECORD_ID_LENGTH = 18,
    RECORD_ID_SIZE = RECORD_ID_LENGTH + 1,
};

/* Writes the ID of the `serial`th record under a key prefix. IDs sort bytewise by serial. */
void record_id_make(char id[RECORD_ID_SIZE], const char *prefix, uint64_t serial);

/* The serial that record_id_make() was given, or 0 for an ID that it cannot have made. */
uint64_t record_id_serial(const char *id);

/* Whether `text` looks like an 18-character ID whose suffix is not that of its first 15 characters. An ID
 * that has merely been put in one letter case is sound. */
bool record_id_has_wrong_suffix(const char *text);

/* Reads either form into the 18-character one, restoring the case of an 18-character ID from its
 * suffix. False if `text` is no ID. */
bool record_id_parse(char id[RECORD_ID_SIZE], const char *text);
