# Turns the text of `jitledger help NAME` into scdoc. Variables: name, summary, version.

function escape(text) {
    gsub(/[\\*_]/, "\\\\&", text)
    return text ~ /^[-.#|:[]/ ? "\\" text : text
}

# Options are bold, and the capitals that stand for values are underlined.
function mark(text,    words, count, i, word, out) {
    count = split(text, words, " ")
    for (i = 1; i <= count; i++) {
        word = escape(words[i])
        sub(/^\\/, "", word)
        if (match(word, /-[-a-z]+/) && substr(word, 1, RSTART - 1) ~ /^\[?$/)
            word = wrap(word, "*")
        else if (match(word, /[A-Z][A-Z=]*(\\_[A-Z])?/) && word !~ /[a-z]/)
            word = wrap(word, "_")
        out = out (i > 1 ? " " : "") word
    }
    return out
}

function wrap(word, sign) {
    return substr(word, 1, RSTART - 1) sign substr(word, RSTART, RLENGTH) sign \
        substr(word, RSTART + RLENGTH)
}

function heading(title) {
    section = title
    printf "\n# %s\n\n", title
}

# "  TERM  what it means", or a line that goes on with the meaning.
function list_line(line,    is_term, gap, term) {
    is_term = line !~ /^       /
    sub(/^ +/, "", line)
    if (is_term) {
        gap = index(line, "  ")
        term = gap ? substr(line, 1, gap - 1) : line
        print "\n" (section == "OPTIONS" ? mark(term) : "*" escape(term) "*")
        line = gap ? substr(line, gap) : ""
        sub(/^ +/, "", line)
    }
    if (line != "")
        print "\t" escape(line)
}

NR == 1 {
    print "jitledger-" name "(1) \"jitledger " version "\""
    heading("NAME")
    print "jitledger-" name " - " escape(tolower(substr(summary, 1, 1)) substr(summary, 2))
    heading("SYNOPSIS")
    sub(/^Usage: jitledger [a-z]+ */, "")
    print "*jitledger " name "* " mark($0)
    heading("DESCRIPTION")
    next
}

section == "EXAMPLES" {
    sub(/^  /, "")
    gsub(/\\/, "&&")
    print
    next
}

/^[A-Z][a-z]+:$/ {
    heading(toupper(substr($0, 1, length($0) - 1)))
    if (section == "EXAMPLES")
        print "```"
    next
}

/^ / {
    list_line($0)
    next
}

/./ && section == "OPTIONS" {
    heading(tolower($0) ~ /exit/ ? "EXIT STATUS" : "NOTES")
}

{
    print escape($0)
}

END {
    if (section == "EXAMPLES")
        print "```"
    heading("SEE ALSO")
    print "*jitledger*(1)"
}
