/* Mention patterns that are no regular expressions, which OpenClaw skips. */
#include "compiler/lint/lint.h"

void lint_invalid_pattern(struct lint *lint)
{
    LINT_EACH (node, lint,
               "messages.groupChat.mentionPatterns.* @agent.groupChat.mentionPatterns.*") {
        const char *fault = lint_is_known(node) ? pattern_fault(unicode_trim(ast_str(node))) : NULL;
        if (fault)
            diag_hint(
                lint->diags, lint_report(lint, node, "OpenClaw skips this pattern: %s", fault),
                "it is a JavaScript regular expression, in which '\\\\' makes a sign plain text");
    }
}
