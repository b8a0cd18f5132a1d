# Prints a gnuplot script that draws an SVG file for each series of sizes, and summary.svg.
# Load it after results.awk.

BEGIN {
    # Okabe and Ito's colours, which stay apart for colour-blind readers.
    count = split("mpido D55E00 stock 000000 impi 0072B2 openmpi 009E73 ucc 56B4E9 " \
                  "mvapich CC79A7 mpich5 E69F00 preload 999999", pair, " ")
    for (i = 1; i < count; i += 2)
        style[pair[i]] = sprintf("lc rgb '#%s' pt %d ps 0.6", pair[i + 1], (i + 9) / 2)
}

function begin_plot(file, title) {
    gsub(/ /, "-", file)
    print "reset"
    print "set output '" file ".svg'"
    print "set title '" title ", " ranks " ranks'"
    print "set key outside right top"
    print "set grid lt 1 lc rgb '#e5e5e5'"
}

function plot_series(name,    p, l, sizes) {
    print "$times << END"
    for (p = 1; p <= points; p++) {
        if (series[p] != name || field[p, "bytes"] == 0)
            continue
        sizes++
        printf "%s", field[p, "bytes"]
        for (l = 1; l <= libraries; l++)
            printf " %s", time[p, library[l]] == "" ? "NaN" : time[p, library[l]]
        print ""
    }
    print "END"
    if (sizes < 2)
        return

    begin_plot(name, name)
    print "set logscale x 2; set logscale y; set autoscale xfix"
    print "set xtics ('1 B' 1, '8 B' 8, '128 B' 128, '1 KiB' 2**10, '8 KiB' 2**13, " \
          "'64 KiB' 2**16, '1 MiB' 2**20, '16 MiB' 2**24, '1 GiB' 2**30)"
    print "set xlabel 'size'; set ylabel 'microseconds per call'"
    for (l = 1; l <= libraries; l++)
        printf "%s $times using 1:%d with linespoints %s lw %d title '%s'", (l > 1 ? "," : "plot"),
            l + 1, style[library[l]], library[l] == "mpido" ? 3 : 1, library[l]
    print ""
}

# mpido's ratio at every point, one column of dots for each series.
function plot_summary(    p, ratio, has_peer, position, positions) {
    for (p = 1; p <= points; p++)
        has_peer += fastest[p] != ""
    print "$ratios << END"
    for (p = 1; p <= points; p++) {
        ratio = speedup(p, "mpido", has_peer ? fastest[p] : "stock")
        if (ratio == "")
            continue
        if (!position[series[p]])
            position[series[p]] = ++positions
        printf "%d %s \"%s\"\n", position[series[p]], ratio, series[p]
    }
    print "END"
    if (!positions)
        return

    begin_plot("summary", "mpido against " (has_peer ? "the fastest peer" : "stock"))
    print "unset key; set logscale y 2; set ylabel 'times faster'"
    print "set xrange [0.5:" positions + 0.5 "]; set yrange [*<0.5:2<*]"
    print "set xtics rotate by 40 right"
    print "plot $ratios using 1:2:xtic(3) " style["mpido"] ", 1 lc rgb '#000000'"
}

END {
    summarize()
    print "set terminal svg size 760,440 font 'sans-serif,13' background '#ffffff' noenhanced"
    for (p = 1; p <= points; p++)
        if (!drawn[series[p]]++)
            plot_series(series[p])
    plot_summary()
}
