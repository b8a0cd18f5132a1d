# Reads maint/simulate's results, from files named CLUSTER.RANKS.PER_NODE.LIBRARY.csv. A later line
# replaces an earlier one.

BEGIN { FS = "," }

{
    parts = split(FILENAME, path, "/")
    split(path[parts], name, ".")
    key = name[1] SUBSEP name[2] SUBSEP name[3] SUBSEP $1 SUBSEP $2
    if (!(key in point_of)) {
        point_of[key] = ++points
        cluster[points] = name[1]; ranks[points] = name[2] + 0; per_node[points] = name[3] + 0
        collective[points] = $1; bytes[points] = $2 + 0
    }
    p = point_of[key]
    who = $3 == "" ? name[4] : $3
    if ($3 != "" && !((p, who) in time))
        forced[p, ++forced_count[p]] = who
    time[p, who] = $5 + 0
    protocol[p, who] = $4
    wrong[p, who] = $6 != "yes"
}

function has(p, who) {
    return (p, who) in time && !wrong[p, who] && time[p, who] > 0
}

function better_model(p) {
    if (!has(p, "mpich") || !has(p, "ompi"))
        return 0
    return time[p, "mpich"] < time[p, "ompi"] ? time[p, "mpich"] : time[p, "ompi"]
}

# One rank's data reaches all others, or theirs reaches it, no sooner than in the best broadcast of
# the LogP model, here with every message on the shortest route. Time goes in ticks of 50 ns.
function latency_bound(p,    gap, hop, t, reached) {
    gap = int(overhead_us * 20 + 0.5)
    hop = 2 * gap + int((per_node[p] > 1 ? loopback_us : 2 * link_us) * 20 + 0.5)
    for (t = 0; (reached[t] = t < hop ? 1 : reached[t - gap] + reached[t - hop]) < ranks[p]; t++)
        continue
    return t / 20
}

# The bytes that must pass one way through a node's link.
function bandwidth_bound(p,    others, blocks) {
    others = ranks[p] > per_node[p] ? ranks[p] - per_node[p] : 0
    if (collective[p] == "bcast")
        blocks = others > 0
    else if (collective[p] == "allreduce")
        blocks = 2 * others / ranks[p]
    else
        blocks = collective[p] == "alltoall" ? others * per_node[p] : others
    return blocks * bytes[p] / link_gbytes / 1000
}

function bound(p) {
    return latency_bound(p) > bandwidth_bound(p) ? latency_bound(p) : bandwidth_bound(p)
}

function size_name(size) {
    return size % 2^20 == 0 ? size / 2^20 "M" : size % 1024 == 0 ? size / 1024 "K" : size
}
