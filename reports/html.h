/* The HTML report: one file that holds its pages, results and journals, and loads nothing. */
#pragma once

#include "base/fail.h"

/* Reads results.json and the journals that it names in `folder`, and writes index.html there. */
bool html_report_write(const char *folder, GError **error);
