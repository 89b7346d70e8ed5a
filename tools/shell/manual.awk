# Turns the output of `starcell --help` into the manual page. Needs -v version=... -v docdir=...

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

function entry(tag, depth) {
    if (depth != indented)
        print depth ? ".RS" : ".RE"
    indented = depth
    if (tag != "")
        print ".TP\n\\fB" escaped(tag) "\\fR"
}

NR == 1 {
    print ".TH STARCELL 1 \"\" \"starcell " version "\" \"User Commands\"\n.nh\n.ad l"
    print ".SH NAME\nstarcell \\- design periodic unit cells with a prescribed stiffness"
    print ".SH SYNOPSIS\n.B starcell\n.RI [ COMMAND \"] [\" FILE \"...] [\" OPTION ...]"
    print ".SH DESCRIPTION\n" escaped($0)
    indented = 0
    next
}

/^$/ { entry("", 0); paragraph = 1; next }

/^[^ ].*:$/ { print ".SH " toupper(substr($0, 1, length($0) - 1)); paragraph = 0; next }

/^[^ ]/ {
    if (paragraph)
        print ".PP"
    paragraph = 0
    print escaped($0)
    next
}

# A command, an option or a key, with its meaning after a gap or on the following lines.
/^  [^ ]/ || /^      --/ {
    depth = /^   /
    sub(/^ +/, "")
    gap = index($0, "  ")
    entry(gap ? substr($0, 1, gap - 1) : $0, depth)
    if (!gap)
        next
    $0 = substr($0, gap)
}

{ sub(/^ +/, ""); print escaped($0) }

END {
    entry("", 0)
    print ".SH SEE ALSO\n.BR mpirun (1),\nand the manual in\n" escaped(docdir)
}
