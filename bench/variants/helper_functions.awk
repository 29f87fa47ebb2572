BEGIN { FS = ","; }
function class_of(status) { if (status >= 400) return "error"; if (status >= 300) return "moved"; return "ok"; }
{ total[$3 " " class_of($6 + 0)] += $7; }
END { for (key in total) printf "%s %.0f\n", key, total[key]; }
