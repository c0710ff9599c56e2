/* Dates in the patterns of Java's SimpleDateFormat, such as yyyy-MM-dd'T'HH:mm:ssXXX. */
#pragma once

#include <stdint.h>

/* NULL for an unknown zone or letter. The caller frees it. */
char *java_date_format(int64_t epoch_ms, const char *zone, const char *pattern);
