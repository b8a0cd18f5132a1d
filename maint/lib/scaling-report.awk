# Prints the simulated times and their summary. Load it after simulated.awk.

function shown(p, who) {
    return !((p, who) in time) ? "-" : wrong[p, who] ? "WRONG" : sprintf("%.1f", time[p, who])
}

function ratio(time_of_other, p, who) {
    return time_of_other && has(p, who) ? sprintf("%.2f", time_of_other / time[p, who]) : "-"
}

function label(p) {
    return sprintf("%s %s, %s, %d ranks, %d per node", collective[p], size_name(bytes[p]),
                   cluster[p], ranks[p], per_node[p])
}

function print_row(p, who, title) {
    printf ROW, cluster[p], ranks[p], per_node[p], collective[p], size_name(bytes[p]), shown(p, who),
        shown(p, "mpich"), shown(p, "ompi"), sprintf("%.1f", latency_bound(p)),
        sprintf("%.1f", bandwidth_bound(p)), ratio(better_model(p), p, who), ratio(bound(p), p, who),
        title
}

function score(group, p,    gain) {
    gain = better_model(p) / time[p, "mpido"]
    if (!(group in scored))
        groups[++group_count] = group
    if (!scored[group]++ || gain < worst_gain[group]) {
        worst_gain[group] = gain
        worst[group] = p
    }
    log_gain[group] += log(gain)
    log_of_bound[group] += log(bound(p) / time[p, "mpido"])
}

function print_scores(    p, g, group) {
    for (p = 1; p <= points; p++)
        if (has(p, "mpido") && better_model(p))
            score(collective[p], p)
    for (p = 1; p <= points; p++)
        if (has(p, "mpido") && better_model(p))
            score("all", p)
    if (group_count)
        printf "\n%-15s %6s %9s %9s %6s\n", "geometric mean", "points", "vs model", "of bound", "worst"
    for (g = 1; g <= group_count; g++) {
        group = groups[g]
        printf "%-15s %6d %9.2f %9.2f %6.2f  %s\n", group, scored[group],
            exp(log_gain[group] / scored[group]), exp(log_of_bound[group] / scored[group]),
            worst_gain[group], label(worst[group])
    }
}

# Between jobs that differ by at most a tenth in their number of ranks.
function print_largest_jump(    p, size, key, q, jump, largest, from, to) {
    for (p = 1; p <= points; p++) {
        for (size = ranks[p] + 1; size <= 1.1 * ranks[p]; size++) {
            key = cluster[p] SUBSEP size SUBSEP per_node[p] SUBSEP collective[p] SUBSEP bytes[p]
            if (!(key in point_of) || !has(p, "mpido") || !has(q = point_of[key], "mpido"))
                continue
            jump = time[p, "mpido"] / time[q, "mpido"]
            if ((jump = jump < 1 ? 1 / jump : jump) > largest) {
                largest = jump; from = p; to = size
            }
        }
    }
    if (largest)
        printf "\nlargest jump: %.2f, from %s, to %d ranks\n", largest, label(from), to
}

END {
    ROW = "%-9s %5s %4s %-14s %5s %9s %9s %9s %7s %9s %8s %8s  %s\n"
    print "Simulated microseconds; `latency` and `bandwidth` are lower bounds.\n"
    printf ROW, "cluster", "ranks", "node", "collective", "size", "mpido", "mpich", "ompi", "latency",
        "bandwidth", "vs model", "of bound", "protocol"
    for (p = 1; p <= points; p++) {
        if ((p, "mpido") in time || !forced_count[p])
            print_row(p, "mpido", protocol[p, "mpido"])
        for (f = 1; f <= forced_count[p]; f++) {
            who = forced[p, f]
            print_row(p, who, "forced " who (index(who, protocol[p, who]) == 1 ? "" : ", ran " protocol[p, who]))
        }
    }
    print_scores()
    print_largest_jump()
}
