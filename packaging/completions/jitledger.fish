# Completes jitledger in fish. The program itself says what may come next.

function __jitledger_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -e words[1]
    set -l option (string match -r -- '^--[^=]+=' "$typed")
    set -l path (string replace -r -- '^--[^=]+=' '' "$typed")
    for line in ($program completion --words $words "$typed" 2>/dev/null)
        switch $line
            case 'word *'
                string sub -s 6 -- $line
            case files
                # Fish completes the arguments of a command that it does not know as paths.
                printf '%s\n' "$option"(complete -C "__jitledger_unknown $path")
            case folders
                printf '%s\n' "$option"(complete -C "__jitledger_unknown $path" | string match '*/')
            case 'command *'
                set -l first (string sub -s 9 -- $line)
                set -l inner
                if test $first -le (count $words)
                    set inner (string escape -- $words[$first..-1])
                end
                complete -C (string join ' ' -- $inner "$typed")
        end
    end
end

complete -c jitledger -f -a '(__jitledger_complete)'
