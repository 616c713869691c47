"""Has LibreOffice save empty documents with a password, which its command line cannot do. make.py runs it."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import uno
from com.sun.star.beans import NamedValue, PropertyValue
from com.sun.star.connection import NoConnectException

HERE = Path(__file__).resolve().parent
FILTERS = {"doc": "MS Word 97", "docx": "MS Word 2007 XML", "xls": "MS Excel 97"}
PASSWORD = "pear tree"
PIPE = f"pipe,name=samples{os.getpid()};urp;"


def secret(extension):
    if extension in ("doc", "xls"):
        return PropertyValue(Name="Password", Value=PASSWORD)
    named = (NamedValue("OOXPassword", PASSWORD), NamedValue("CryptoType", "Standard"))
    return PropertyValue(Name="EncryptionData", Value=uno.Any("[]com.sun.star.beans.NamedValue", named))


def connect():
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(120):
        with suppress(NoConnectException):
            return resolver.resolve(f"uno:{PIPE}StarOffice.ServiceManager").createInstance("com.sun.star.frame.Desktop")
        time.sleep(0.5)
    raise SystemExit("LibreOffice did not start")


with (
    tempfile.TemporaryDirectory() as user,
    subprocess.Popen(["soffice", f"-env:UserInstallation=file://{user}", "--headless", f"--accept={PIPE}"]),
):
    desktop = connect()
    try:
        for extension, name in FILTERS.items():
            program = "scalc" if extension == "xls" else "swriter"
            document = desktop.loadComponentFromURL(f"private:factory/{program}", "_blank", 0, ())
            options = (PropertyValue(Name="FilterName", Value=name), secret(extension))
            document.storeToURL((HERE / f"locked.{extension}").as_uri(), options)
            document.close(True)
    finally:
        desktop.terminate()
