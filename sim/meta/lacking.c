#include "sim/meta/lacking.h"

#include "sim/errors.h"
#include "sim/meta/meta.h"

/* A client that builds its queries from a describe never sends a relationship that is missing there, and so
 * is never told why. The two that such clients use are therefore described. */
const struct lacking_child lacking_children[] = {
    {.relationship = "ActivityHistories",
     .object = "ActivityHistory",
     .sibling = "Tasks",
     .is_described = true},
    {.relationship = "OpenActivities", .object = "OpenActivity", .sibling = "Tasks", .is_described = true},
    {.relationship = "NotesAndAttachments", .object = "NoteAndAttachment", .sibling = "Notes"},
    {.relationship = "CombinedAttachments", .object = "CombinedAttachment", .sibling = "Notes"},
    {.relationship = "Histories", .object = "AccountHistory"},
    {.relationship = "Shares", .object = "AccountShare"},
    {.relationship = "Feeds", .object = "AccountFeed"},
    {.relationship = "ProcessInstances", .object = "ProcessInstance"},
    {.relationship = "ProcessSteps", .object = "ProcessInstanceStep"},
    {0},
};

static bool belongs(const struct lacking_child *child, const struct meta *meta, const struct object *parent)
{
    const struct object *sibling = NULL;
    return !child->sibling || meta_child_relationship(meta, parent, child->sibling, &sibling);
}

const char *lacking_child_feature(const struct meta *meta, const struct object *parent,
                                  const char *relationship)
{
    for (const struct lacking_child *child = lacking_children; child->relationship; child++)
        if (g_ascii_strcasecmp(child->relationship, relationship) == 0 && belongs(child, meta, parent))
            return sf_feature_of_object(child->object);
    return NULL;
}
