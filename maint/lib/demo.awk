# Prints the table that ends maint/demo. Load it after results.awk.

END {
    summarize()
    printf "%-10s %7s  %-20s %10s %10s %8s\n",
        "collective", "size", "protocol", "off (us)", "on (us)", "speed-up"
    for (p = 1; p <= points; p++)
        printf "%-10s %7s  %-20s %10.2f %10.2f %7.1fx\n",
            series[p], size_text(p), protocol[p] == "" ? "-" : protocol[p],
            time[p, "stock"], time[p, "mpido"], speedup(p, "mpido", "stock")
}
