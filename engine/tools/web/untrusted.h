/* Results that strangers wrote. Each stands between two marks that hold a random word, so that the
 * text cannot pretend to have ended. */
#ifndef OCL_TOOLS_WEB_UNTRUSTED_H
#define OCL_TOOLS_WEB_UNTRUSTED_H

#include "engine/tools/tool.h"

/* Ends the run with the heading and the text, from the call's "offset" argument on and up to its
 * "maxChars". If some is left, the result says how to ask for it. The note is our own, and follows
 * the closing mark. The tool's schema must bound both arguments, as web_fetch.json does. */
void untrusted_succeed(struct tool_run *run, struct str heading, struct str text, struct str note);

/* How many bytes of a text untrusted_succeed() can need, for a caller that can stop early. */
size_t untrusted_bytes_needed(const struct tool_run *run);

#endif
