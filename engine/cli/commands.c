#include "engine/cli/commands.h"

#include "engine/cli/doctor/doctor.h"
#include "stdlib/base/buf.h"

int command_doctor(UNUSED const struct command *command, const struct options *options)
{
    return doctor_run(options);
}

static const struct command commands[] = {
#define COMMAND(...) {__VA_ARGS__},
#include "engine/cli/commands.def"
#undef COMMAND
};

static size_t count_words(const char *text)
{
    size_t count = *text != '\0';
    for (; *text; text++)
        count += *text == ' ';
    return count;
}

/* How many of the command's words the operands start with. */
static size_t words_matched(const struct command *command, const struct options *options)
{
    size_t matched = 0;
    for (struct str rest = str_from(command->words), word;
         rest.len && matched < options->operand_count; matched++) {
        str_cut(rest, ' ', &word, &rest);
        if (!str_is(word, options->operands[matched]))
            break;
    }
    return matched;
}

bool command_find(struct options *options, const struct command **command, struct error *error)
{
    AUTO(buf_release) struct buf usages = {0};
    *command = NULL;
    for (const struct command *each = commands; each < commands + COUNT_OF(commands); each++) {
        size_t matched = words_matched(each, options);
        if (matched == count_words(each->words) &&
            options->operand_count == matched + count_words(each->operands)) {
            *command = each;
            options->operands += matched;
            options->operand_count -= matched;
            return true;
        }
        if (matched)
            buf_printf(&usages, "\n  ocl-engine %s %s", each->words, each->operands);
    }
    return !usages.len || error_set(error, "usage:%s", usages.data);
}

void command_print_help(FILE *out)
{
    enum { SUMMARY_COLUMN = 42 };
    for (const struct command *each = commands; each < commands + COUNT_OF(commands); each++)
        fprintf(out, "  %s %-*s%s\n", each->words, SUMMARY_COLUMN - (int)strlen(each->words),
                each->operands, each->summary);
}
