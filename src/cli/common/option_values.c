#include "cli/common/option_values.h"

#include "cli/common/message.h"
#include "cli/common/quantity.h"

bool option_read_number(const char *taker, const char *text, uint64_t *number)
{
    return (quantity_parse(text, QUANTITY_NUMBER, number) && *number >= 1) ||
           cli_refuse("%s takes a whole number from 1 up, not '%s'.", taker, text);
}

bool option_read_duration(const struct option_use *use, uint64_t *ns)
{
    return quantity_parse(use->text, QUANTITY_DURATION, ns) ||
           cli_refuse("%s takes a time with its unit, such as 500ms, 2s or 1.5m, not '%s'.",
                      use->option->name, use->text);
}

bool option_read_choice(const struct option_use *use, const char *word, unsigned *index)
{
    return choices_find(&use->option->choices, use->option->name, word, index);
}

bool option_take_flag(const struct option_use *use)
{
    *(bool *)use->field = true;
    return true;
}

bool option_take_constant(const struct option_use *use)
{
    *(unsigned *)use->field = use->option->constant;
    return true;
}

bool option_take_text(const struct option_use *use)
{
    *(const char **)use->field = use->text;
    return true;
}

bool option_take_text_once(const struct option_use *use)
{
    const char letter[] = {'-', use->option->letter, '\0'};
    if (*(const char **)use->field)
        return cli_refuse("%s is given twice. Give it once.",
                          use->option->letter ? letter : use->option->name);
    return option_take_text(use);
}

bool option_take_number(const struct option_use *use)
{
    return option_read_number(use->option->name, use->text, use->field);
}

bool option_take_duration(const struct option_use *use)
{
    return option_read_duration(use, use->field);
}

bool option_take_choice(const struct option_use *use)
{
    return option_read_choice(use, use->text, use->field);
}

static bool add_choice_bit(const struct option_use *use, const char *word)
{
    unsigned index = 0;
    if (!option_read_choice(use, word, &index))
        return false;
    *(unsigned *)use->field |= 1U << index;
    return true;
}

bool option_take_choice_bits(const struct option_use *use)
{
    if (use->option->choice_form != CHOICE_IN_LIST)
        return add_choice_bit(use, use->text);
    for (const char *list = use->text; list;) {
        struct word word = word_take(&list);
        if (!add_choice_bit(use, word.text))
            return false;
    }
    return true;
}
