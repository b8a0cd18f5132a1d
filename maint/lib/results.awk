# Reads mpido-bench's CSV, one file for each library and round, named LIBRARY.ROUND.csv. A program
# loaded after this one calls summarize() at its END, and then has:
#
#   libraries, library[l]       in the order of the files
#   points, field[p, NAME]      in the order measured; NAME is one of mpido-bench's columns
#   series[p]                   a point's name, all but its size: "iallreduce float max"
#   time[p, LIBRARY]            the median over the rounds, in microseconds
#   fastest[p]                  the fastest peer, if any was measured
#   protocol[p], overlap[p]     mpido's
#
# With line_range=MIN:MAX, only times count during which a cache line's exchange took that many us.

BEGIN {
    FS = ","
    identifiers = split("collective form bytes type op in_place memory outstanding",
                        identifier, " ")
    split(line_range, line_limit, ":")
}

FNR == 1 {
    for (i = 1; i <= NF; i++)
        column[$i] = i
    current = FILENAME
    sub(/.*\//, "", current)
    sub(/\..*/, "", current)
    if (!(current in rounds))
        library[++libraries] = current
    rounds[current]++
    next
}

{
    p = point_of_row()
    ranks = $column["ranks"]
    if (line_range != "" && !is_in_line_range($column["line_us"]))
        next
    times[p, current] = times[p, current] " " $column["median_us"]
    if (current == "mpido") {
        protocol[p] = $column["protocol"]
        overlaps[p] = overlaps[p] " " $column["overlap_percent"]
    }
}

function is_in_line_range(us) {
    return us != "" && us >= line_limit[1] + 0 && us <= line_limit[2] + 0
}

function point_of_row(    i, key) {
    for (i = 1; i <= identifiers; i++)
        key = key "," $column[identifier[i]]
    if (!(key in point_numbered)) {
        point_numbered[key] = ++points
        for (i = 1; i <= identifiers; i++)
            field[points, identifier[i]] = $column[identifier[i]]
    }
    return point_numbered[key]
}

# Of a list of numbers with spaces between; "" if it is empty.
function median(list,    value, count, i, k, moving) {
    count = split(list, value, " ")
    for (i = 2; i <= count; i++) {
        moving = value[i] + 0
        for (k = i - 1; k > 0 && value[k] + 0 > moving; k--)
            value[k + 1] = value[k]
        value[k + 1] = moving
    }
    return count ? (value[int((count + 1) / 2)] + value[int(count / 2) + 1]) / 2 : ""
}

function unless_usual(p, name, usual) {
    return field[p, name] == usual || field[p, name] == "" ? "" : " " field[p, name]
}

function series_of(p,    name) {
    name = (field[p, "form"] == "nonblocking" ? "i" : "") field[p, "collective"]
    name = name (field[p, "form"] == "persistent" ? "_init" : "")
    name = name unless_usual(p, "type", "double") unless_usual(p, "op", "sum")
    name = name (field[p, "in_place"] == "true" ? " in place" : "")
    name = name (field[p, "memory"] == "alloc_mem" ? " alloc_mem" : "")
    return name (field[p, "outstanding"] > 1 ? " x" field[p, "outstanding"] : "")
}

function is_peer(name) {
    return name != "mpido" && name != "stock" && name != "preload"
}

# A floor runs without the library, so it says nothing about which is faster.
function is_floor(p) {
    return field[p, "collective"] ~ /^floor_/
}

function size_text(p,    bytes, unit, names) {
    if (field[p, "type"] == "")
        return "-"
    split("B KiB MiB GiB", names, " ")
    bytes = field[p, "bytes"] + 0
    for (unit = 1; unit < 4 && bytes > 0 && bytes % 1024 == 0; unit++)
        bytes /= 1024
    return sprintf("%.0f %s", bytes, names[unit])
}

# How many times faster one library is than another at a point; "" if that is unknown.
function speedup(p, name, other) {
    if (is_floor(p) || time[p, name] + 0 <= 0 || time[p, other] + 0 <= 0)
        return ""
    return time[p, other] / time[p, name]
}

function summarize(    p, l, name) {
    for (p = 1; p <= points; p++) {
        series[p] = series_of(p)
        overlap[p] = median(overlaps[p])
        for (l = 1; l <= libraries; l++) {
            name = library[l]
            time[p, name] = median(times[p, name])
            if (!is_peer(name) || is_floor(p) || time[p, name] == "")
                continue
            if (fastest[p] == "" || time[p, name] < time[p, fastest[p]])
                fastest[p] = name
        }
    }
}
