# Prints maint/compare's report. Load it after results.awk, with format=table, markdown or csv.

# Tables. A cell is empty where there is no figure, and a column of empty cells is left out.

# A heading that starts with ">" aligns its column to the right.
function begin_table(headings,    c) {
    split("", cell)
    split("", width)
    split("", used)
    columns = split(headings, heading, "|")
    for (c = 1; c <= columns; c++) {
        right[c] = sub(/^>/, "", heading[c])
        cell[0, c] = heading[c]
        width[c] = length(heading[c])
    }
    rows = 0
}

function add_row(cells,    c, value) {
    split(cells, value, "|")
    rows++
    for (c = 1; c <= columns; c++) {
        cell[rows, c] = value[c] == "" ? "-" : value[c]
        used[c] += value[c] != ""
        if (length(value[c]) > width[c])
            width[c] = length(value[c])
    }
}

function print_row(r,    c, line, gap, padded) {
    gap = format == "markdown" ? " | " : "  "
    for (c = 1; c <= columns; c++) {
        padded = sprintf("%" (right[c] ? "" : "-") width[c] "s", cell[r, c])
        if (used[c])
            line = line (c > 1 ? gap : "") padded
    }
    if (format != "markdown")
        sub(/ +$/, "", line)
    print format == "markdown" ? "| " line " |" : line
}

function end_table(    r, c) {
    print ""
    print_row(0)
    for (c = 1; c <= columns; c++)
        cell[-1, c] = right[c] ? "--:" : "---"
    if (format == "markdown")
        print_row(-1)
    for (r = 1; r <= rows; r++)
        print_row(r)
}

function figure(pattern, value) {
    return value == "" ? "" : sprintf(pattern, value)
}

function time_text(us) {
    return figure(us < 1 ? "%.3f" : us < 10 ? "%.2f" : us < 100 ? "%.1f" : "%.0f", us)
}

function ratio_text(ratio) {
    return figure(ratio < 0.01 ? "%.4f" : "%.2f", ratio)
}

# Scores: the geometric mean and the worst of the ratios in a named group.

function score(group, p, ratio) {
    if (ratio == "")
        return
    if (!scored[group]++ || ratio < worst[group]) {
        worst[group] = ratio
        worst_point[group] = p
    }
    log_sum[group] += log(ratio)
}

function mean_text(group) {
    return scored[group] ? ratio_text(exp(log_sum[group] / scored[group])) : ""
}

function worst_text(group,    p, size) {
    if (!scored[group])
        return ""
    p = worst_point[group]
    size = size_text(p)
    return ratio_text(worst[group]) " at " series[p] (size == "-" ? "" : ", " size)
}

# The report.

function print_points(    p, l, line) {
    line = "collective|>size|protocol"
    for (l = 1; l <= libraries; l++)
        line = line "|>" library[l]
    begin_table(line "|>vs stock|>vs peer|fastest peer|>overlap")
    for (p = 1; p <= points; p++) {
        line = series[p] "|" size_text(p) "|" protocol[p]
        for (l = 1; l <= libraries; l++)
            line = line "|" time_text(time[p, library[l]])
        add_row(line "|" ratio_text(speedup(p, "mpido", "stock")) \
                     "|" ratio_text(speedup(p, "mpido", fastest[p])) \
                     "|" fastest[p] "|" figure("%.0f%%", overlap[p]))
    }
    end_table()
}

function print_means_by_collective(    p, name, listed) {
    for (p = 1; p <= points; p++) {
        score("stock " series[p], p, speedup(p, "mpido", "stock"))
        score("peer " series[p], p, speedup(p, "mpido", fastest[p]))
    }
    begin_table("mpido, geometric mean|>vs stock|>vs peer")
    for (p = 1; p <= points; p++) {
        name = series[p]
        if (!listed[name]++ && scored["stock " name] + scored["peer " name])
            add_row(name "|" mean_text("stock " name) "|" mean_text("peer " name))
    }
    if (rows)
        end_table()
}

function print_means_by_library(    p, l, name, stock, peer) {
    begin_table("all points, geometric mean|>vs stock|worst vs stock|>vs peer|worst vs peer")
    for (l = 1; l <= libraries; l++) {
        name = library[l]
        stock = name " against stock"
        peer = name " against peer"
        for (p = 1; p <= points; p++) {
            score(stock, p, name == "stock" ? "" : speedup(p, name, "stock"))
            score(peer, p, speedup(p, name, fastest[p]))
        }
        if (scored[stock] + scored[peer])
            add_row(name "|" mean_text(stock) "|" worst_text(stock) \
                         "|" mean_text(peer) "|" worst_text(peer))
    }
    if (rows)
        end_table()
}

function print_csv(    p, i, l) {
    for (i = 1; i <= identifiers; i++)
        printf "%s,", identifier[i]
    printf "ranks,protocol,vs_stock,vs_peer,fastest_peer,overlap_percent"
    for (l = 1; l <= libraries; l++)
        printf ",%s_us", library[l]
    print ""

    for (p = 1; p <= points; p++) {
        for (i = 1; i <= identifiers; i++)
            printf "%s,", field[p, identifier[i]]
        printf "%s,%s,%s,%s,%s,%s", ranks, protocol[p],
            figure("%.4f", speedup(p, "mpido", "stock")),
            figure("%.4f", speedup(p, "mpido", fastest[p])), fastest[p], figure("%.1f", overlap[p])
        for (l = 1; l <= libraries; l++)
            printf ",%s", figure("%.4f", time[p, library[l]])
        print ""
    }
}

END {
    summarize()
    if (format == "csv") {
        print_csv()
        exit
    }
    printf "Ranks: %d. Rounds: %d. Times are medians, in microseconds per call.\n",
        ranks, rounds[library[1]]
    print "A ratio above 1 is faster than stock, or than the fastest peer at that point."
    if (line_range != "")
        print "Only times with a cache-line exchange of " line_limit[1] " to " line_limit[2] " us count."
    print_points()
    print_means_by_collective()
    print_means_by_library()
}
