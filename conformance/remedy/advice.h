/* What would help where no setting does. Unlike a remedy, none of it has been tried. */
#pragma once

#include <glib.h>

/* Appends a line for each kind of help that fits `causes`, which are the keys of outcomes. */
void advice_append(const GPtrArray *causes, GString *out);
