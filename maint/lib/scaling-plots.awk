# Prints a gnuplot script that draws, for each cluster and number of ranks per node, time against
# ranks at the shortest and the longest size of each collective. Load it after simulated.awk.

function panel(first, name, size,    p, l) {
    print "$times << END"
    for (p = 1; p <= points; p++) {
        if (cluster[p] != cluster[first] || per_node[p] != per_node[first] ||
            collective[p] != name || bytes[p] != size)
            continue
        printf "%d", ranks[p]
        for (l = 1; l <= 3; l++)
            printf " %s", has(p, library[l]) ? time[p, library[l]] : "NaN"
        print "", bound(p)
    }
    print "END"
    print "set title '" name ", " size_name(size) (size % 1024 ? " B" : "iB") "'"
    print "plot $times using 1:2 with linespoints lc rgb '#D55E00' pt 7 ps 0.5 lw 3 title 'mpido'," \
          " '' using 1:3 with linespoints lc rgb '#000000' pt 5 ps 0.4 title 'MPICH model'," \
          " '' using 1:4 with linespoints lc rgb '#009E73' pt 9 ps 0.5 title 'Open MPI model'," \
          " '' using 1:5 with lines lc rgb '#888888' dt 2 title 'lower bound'"
    print "unset key; unset ylabel"
}

function figure(first,    p, c, count, names, shortest, longest, title) {
    for (p = 1; p <= points; p++) {
        if (cluster[p] != cluster[first] || per_node[p] != per_node[first] || !has(p, "mpido"))
            continue
        if (!((c = collective[p]) in shortest))
            names[++count] = c
        if (!(c in shortest) || bytes[p] < shortest[c])
            shortest[c] = bytes[p]
        if (bytes[p] > longest[c])
            longest[c] = bytes[p]
    }
    if (!count)
        return
    title = cluster[first]
    sub(/_/, " ", title)
    print "set output 'simulated-" cluster[first] "-" per_node[first] ".svg'"
    print "set key at screen 0.5,0.005 center bottom vertical maxrows 1"
    print "set multiplot layout 2," count " margins 0.06,0.98,0.15,0.88 spacing 0.055,0.13 title " \
          "'SIMULATED: microseconds against ranks; " title ", " per_node[first] " per node'"
    for (c = 1; c <= count; c++)
        panel(first, names[c], shortest[names[c]])
    for (c = 1; c <= count; c++)
        panel(first, names[c], longest[names[c]])
    print "unset multiplot"
}

END {
    split("mpido mpich ompi", library, " ")
    print "set terminal svg size 1100,520 font 'sans-serif,12' background '#ffffff' noenhanced"
    print "set logscale x 4; set logscale y; set autoscale xfix; set offsets graph 0.04, graph 0.04"
    print "set grid lt 1 lc rgb '#e5e5e5'"
    for (p = 1; p <= points; p++)
        if (!drawn[cluster[p], per_node[p]]++)
            figure(p)
}
