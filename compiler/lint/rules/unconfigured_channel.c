/* Bindings for a channel that the file does not set up. A token in the environment still may. */
#include "compiler/lint/rows.h"

void lint_unconfigured_channel(struct lint *lint)
{
    ROWS_EACH_SOUND (row, lint) {
        struct ast *name = row_channel(lint, row)->bots.count ? NULL : row_field(row, ROW_CHANNEL);
        if (!lint_is_known(name))
            continue;
        *row_state(lint, row) = ROW_DOUBTED;
        struct diag *diag =
            lint_report(lint, name, "this binding is for %s, which 'channels' does not set up",
                        lint_quote(lint, name));
        diag_hint(lint->diags, diag, "add the channel, or remove the binding");
    }
}
