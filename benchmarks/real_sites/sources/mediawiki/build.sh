apt-get download -qq mediawiki mediawiki-classes
for package in *.deb; do dpkg -x "$package" root; done
# Debian's links lead to where the package would be installed.
find root -type l -lname '/*' | while read -r link; do
  target=$PWD/root$(readlink "$link")
  [ ! -e "$target" ] || ln -sfn "$target" "$link"
done
ln -sfn root/usr/share/mediawiki build
rm -f build/LocalSettings.php
php build/maintenance/install.php --dbtype sqlite --dbpath "$PWD/data" --scriptpath '' \
  --confpath "$PWD/build" --pass 'only for the benchmark' Canals Admin
cat >> build/LocalSettings.php <<'END'
$wgServer = WebRequest::detectServer();
$wgPingback = false;
$wgCacheDirectory = "$wgSQLiteDataDir/cache";
wfLoadExtension( 'Cite', "$IP/extensions-core/Cite/extension.json" );
END
php build/maintenance/importTextFiles.php pages/*.wiki manual/*.wiki
php build/maintenance/runJobs.php
