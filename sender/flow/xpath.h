/* XPath on the body of a message: version 1.0, with `*:name`, `eq`, `ne` and the commonest functions of 2.0.
 * Prefixes are those of the flow's `namespaces`, and `$name` is a header or a property. */
#pragma once

#include "base/xml_stream.h"
#include "sender/flow/run.h"

#include <libxml/xpath.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathObject, xmlXPathFreeObject)

bool xpath_check(const char *expression, GError **error);

/* Each gives a new value; or NULL, having failed the run. */
xmlDoc *xpath_read(struct flow_run *run, GBytes *body);
xmlXPathObject *xpath_evaluate(struct flow_run *run, xmlDoc *document, const char *expression);
char *xpath_text(struct flow_run *run, const char *expression);
char *xpath_markup(struct flow_run *run, const char *expression); /* the nodes, one after the other */

bool xpath_holds(struct flow_run *run, const char *expression);

/* The nodes of a result, of which any other kind of value has none. */
int xpath_count(const xmlXPathObject *result);
xmlNode *xpath_node(const xmlXPathObject *result, int index);

/* Appends an element with the namespaces that it uses, or the text of any other node. */
void xpath_append_node(GString *out, xmlNode *node);
