/* The fields of captured messages: which of them the base org lacks, what types those must have, and their
 * values as a scenario gives them. Every message is learnt before any is written. */
#pragma once

#include "conformance/import/capture.h"
#include "conformance/import/mask.h"

struct field_book;

/* Borrows `meta`, and `mask`, which may be NULL. */
struct field_book *field_book_new(const struct meta *meta, struct mask *mask);
void field_book_free(struct field_book *book);

/* Learns an event's fields, after removing or turning into text whatever the org could not carry. */
void field_book_fit(struct field_book *book, const struct capture *capture, struct remarks *remarks);

/* `values` is an object of fields. `all_text` says that its numbers and booleans are text. */
void field_book_learn(struct field_book *book, const char *object, json_t *values, bool all_text);

/* A new object with the values in their types, masked, and safe from `${...}`. */
json_t *field_book_write(struct field_book *book, const char *object, json_t *values);

/* A new object for the `fields` key of an org file, with those that the org lacks. */
json_t *field_book_define(const struct field_book *book, const char *object);

/* Text in which `${` stays as it is, as a new reference. */
json_t *field_literal(json_t *value);
