/* Answers a ticket with the errors of the org and the bundled scenarios that fit it.
 *
 * A text that quotes an error of the org gets that error, and only scenarios that produce it. One with
 * another error code gets only scenarios that have that code. Any other is ranked by its words. */
#pragma once

#include "conformance/find/index.h"

/* An error of the org, or a scenario. Any member may be NULL. */
struct find_hit {
    char *title, *symptom, *cause, *remedy, *about;
    char *file;  /* a scenario's */
    char *code;  /* an error's */
    char *fault; /* the step that provokes an error */
};

struct find_answer {
    GPtrArray *errors, *scenarios; /* of struct find_hit *, best first, with each file once */
    bool by_words;                 /* the text quotes no error, so the hits are only alike in their words */
    char *unknown_code;            /* an error code in the text that is not one of the org's, or NULL */
};
typedef struct find_answer FindAnswer; /* for g_autoptr(FindAnswer) */

struct find_answer *find_answer(sqlite3 *index, const char *text);
void find_answer_free(struct find_answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FindAnswer, find_answer_free)
