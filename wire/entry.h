/* The kinds of journal entry. Each is a row of entry.def, from which come its constant here, its part of the
 * reference, and the sentence by which the terminal and the pages tell it. */
#pragma once

#include <glib.h>
#include <jansson.h>

#define ENTRY(constant, ...) extern const char constant[];
#include "wire/entry.def"
#undef ENTRY

/* Every kind, then NULL. */
extern const char *const entry_kinds[];

/* The names of a kind's own fields, or the values that one of them can have. The result is empty if the kind
 * or the values are not known. Free it with g_strfreev. */
char **entry_fields(const char *kind);
char **entry_field_words(const char *kind, const char *field);

/* What the entry says, as a sentence without its full stop. The caller frees it. */
char *entry_sentence(const json_t *entry);

/* A new object for the pages, which word entries as entry_sentence() does: {KIND: {lane, sentences}}. */
json_t *entry_describe_kinds(void);

/* Appends the reference page's section. */
void entry_write_reference(GString *out);
