# Prints what libnm makes of each keyfile in the current folder: its name, a verdict, and the addresses that it keeps.
# The verdict is ok, ignored if libnm complains of a part and goes on, or refused.
import glob

import gi

gi.require_version("NM", "1.0")
from gi.repository import GLib, NM


def judge(name):
    complaints = []

    def handler(keyfile, connection, kind, data, *rest):
        if kind == NM.KeyfileHandlerType.WARN and data.warn_get()[1] == NM.KeyfileWarnSeverity.WARN:
            complaints.append(data.warn_get()[0])
        return True

    try:
        keyfile = GLib.KeyFile()
        keyfile.load_from_file(name, GLib.KeyFileFlags.NONE)
        connection = NM.keyfile_read(keyfile, "/", NM.KeyfileHandlerFlags.NONE, handler)
        setting = connection.get_setting_connection()
        if setting.get_id() is None:
            # The daemon names such a profile after its file.
            setting.props.id = name
        connection.normalize()
    except GLib.Error as error:
        return "refused", "", error.message
    families = filter(None, [connection.get_setting_ip4_config(), connection.get_setting_ip6_config()])
    addresses = [family.get_address(i) for family in families for i in range(family.get_num_addresses())]
    kept = " ".join(f"{address.get_address()}/{address.get_prefix()}" for address in addresses)
    return "ignored" if complaints else "ok", kept, "; ".join(complaints)


for name in sorted(glob.glob("*.nmconnection")):
    print(name, *judge(name), sep="\t")
