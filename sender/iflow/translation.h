/* What the files of the translator share. */
#pragma once

#include "base/json_text.h"
#include "base/jw.h"
#include "sender/iflow/iflow.h"
#include "sender/iflow/model.h"

struct translation {
    struct iflow *result;
    GPtrArray *artifacts, *models;
    const struct node *stubs;
    GHashTable *stubs_used; /* their keys */
    GHashTable *steps;      /* what each element has become, since branches may share it */
    GHashTable *reported;   /* the elements that are in the report */
    int budget;             /* how many more elements may be walked */
};

/* One element on its way to becoming steps. */
struct step_draft {
    struct translation *translation;
    const struct element *element;
    const char *type;   /* as the designer calls it */
    struct node *steps; /* a list */
    char *runs;         /* what it does here, if that needs saying */
    char *refusal;      /* why it cannot be run, or NULL */
};

typedef void element_translator(struct step_draft *draft);

/* Appends the step that json_pack() makes, and gives it. The first step gets the element's name. A step that
 * would not load refuses the element, unless it names a process or queue. */
struct node *draft_add(struct step_draft *draft, const char *format, ...);
void draft_refuse(struct step_draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Puts the element into the report, and frees all but its steps. */
void draft_finish(struct step_draft *draft);

/* What replaces the element or answers for its receiver, or NULL. Borrowed. */
const struct node *draft_stub(struct step_draft *draft);

/* Adds a line, once, to a list of the report. */
void translation_tell(struct translation *translation, const char *list, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* New values for a flow: text without placeholders, expressions, and a condition in either language.
 */
json_t *literal_value(const char *text);
json_t *simple_expression(const char *text);
json_t *xpath_expression(const char *key, const char *text); /* `key` is "$xpath" or "$nodes" */
json_t *condition_of(const struct element *element);

/* The name of a process in the flow. The caller frees it. */
char *name_of_process(const struct translation *translation, const struct element *process);

/* activities.c: the steps that work on the message. */
void translate_activity(struct step_draft *draft);

/* receivers.c: Request-Reply, Send, and an end event with a receiver. */
void translate_call(struct step_draft *draft);

/* graph.c: a new list of the steps from a start event on. */
struct node *translate_from(struct translation *translation, const struct element *start);

/* sender_channel.c: sets the result's `sender` from a start event. */
void translate_sender(struct translation *translation, const struct element *start);
bool channel_is_salesforce(const struct element *channel);

/* Where JMS messages carry the properties. The name marks it as a secret, which keeps it out of journals. */
#define JMS_PROPERTIES "CamelSessionProperties"
