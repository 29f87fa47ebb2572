# Days are counted from 1 March, so that a leap day comes last.
{
  month = (index("JanFebMarAprMayJunJulAugSepOctNovDec", substr($4, 5, 3)) + 2) / 3;
  year = substr($4, 9, 4) - (month < 3);
  days = 365 * year + int(year / 4) - int(year / 100) + int(year / 400) - 719469;
  days += int((153 * ((month + 9) % 12) + 2) / 5) + substr($4, 2, 2);
  total[(days * 1440 + substr($4, 14, 2) * 60 + substr($4, 17, 2)) ""] += 1;
}
END { for (key in total) printf "%s %.0f\n", key, total[key]; }
