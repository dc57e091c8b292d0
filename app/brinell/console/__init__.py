"""The browser console and the HTML report: static files, and where their libraries lie."""
