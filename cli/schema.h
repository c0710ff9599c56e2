/* The JSON Schemas of the file formats. */
#pragma once

/* `format` is a word that `orgsim schema` takes. The caller frees the text. */
char *schema_text(const char *format);
