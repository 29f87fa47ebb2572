{ gsub(/[,.]/, ""); for (i = 1; i <= NF; i++) total[$i]++; }
END { for (key in total) printf "%s %.0f\n", key, total[key]; }
