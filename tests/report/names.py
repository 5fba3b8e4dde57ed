"""Names that HTML, Plotly, rich, mathtext, LaTeX, Markdown or a spreadsheet would act on."""

TARGET = "游客</script><i>$\\x$"
KEYWORD = "_西湖<img src=x onerror=hit=1>"
MODEL = "=[red]<b>$\\frac$|%{y}&</b>"
SERIES = '<a href="x">$^$[/]</a>'
HOLIDAY = "节<u>$_$</u>"
