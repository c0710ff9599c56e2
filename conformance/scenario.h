/* Scenario files. A file with `cases` gives one scenario for each case. */
#pragma once

#include "base/shape.h"

extern const struct shape scenario_shape;

struct scenario {
    char *name;       /* with its case in brackets */
    char *id;         /* the file's stem and the case; unique in a list, and safe as a file name */
    char *wanted_id;  /* `id` without the number that makes it unique */
    char *file;       /* as it is shown: relative for a bundled scenario */
    const char *path; /* as it was opened; interned, and NULL for a document that the program made */
    char *case_name;  /* or NULL */
    bool has_base;
    struct node
        *root; /* has passed scenario_shape, with its bases and its case merged in and `vars` filled in */
    struct node *org; /* the org's definition, with `extends` resolved */
};

/* An empty list that owns its scenarios. */
GPtrArray *scenario_list_new(void);

/* Appends the scenarios of a file, or of every YAML or JSON file below a folder in the order of their names.
 * In a folder, files that are plainly an org, a flow or other data are passed over, and so are bases without
 * steps. Names of objects, fields and records are not looked at yet: that is rehearse_scenarios(). */
bool scenario_load(GPtrArray *list, const char *path, GError **error);

/* The same for several paths, which end with NULL. One of them may be the base of another. */
bool scenario_load_all(GPtrArray *list, const char *const *paths, GError **error);

/* The same for a bundled folder, such as "scenarios" or "scenarios/conformance". */
bool scenario_load_bundled(GPtrArray *list, const char *folder, GError **error);

/* Appends the scenarios of a document that is in memory. */
bool scenario_add(GPtrArray *list, const char *file, const struct node *document, GError **error);

/* Replaces a top-level key, such as `steps` or `org`; a NULL `value` removes it. Borrows `value`. After a
 * failure the scenario is as it was. */
bool scenario_replace(struct scenario *scenario, const char *key, const struct node *value, GError **error);

/* Adds the scenario's own file to an error that names its base. Returns false. */
bool scenario_blame(const struct scenario *scenario, GError **error);

/* Whether a document has `steps`, at the top or in a case. */
bool scenario_has_steps(const struct node *document);

/* Whether the list under a key such as `tags` or `covers` has this word. */
bool scenario_lists(const struct scenario *scenario, const char *key, const char *word);

/* Whether a document is plainly something else, such as an org, a flow or the file of `orgsim send`. */
bool scenario_is_other_file(const struct node *document);
