{ total[$9] += $10; }
END { for (key in total) printf "%s %.0f\n", key, total[key]; }
