<?xml version="1.0" encoding="utf-8"?>
<!-- Invented news, for trying namyab without a network. The people are invented too. -->
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/">
  <channel>
    <title>خبرگزاری نمونه</title>
    <link>https://news.example.org/</link>
    <description>خبرهای ساختگی برای آزمودن نام‌یاب</description>
    <language>fa</language>
    <item>
      <title>قطار سریع تهران به اصفهان ۱۲ هزار میلیارد تومان اعتبار گرفت</title>
      <link>https://news.example.org/news/100101/قطار-سریع-تهران-اصفهان</link>
      <category>اقتصاد</category>
      <pubDate>Mon, 20 May 2024 10:00:00 +0330</pubDate>
      <description>معاون وزارت راه و شهرسازی گفت که ۶۵ درصد زیرسازی این خط انجام شده است.</description>
      <content:encoded><![CDATA[
        <p>به گزارش خبرنگار ما، <b>بهرام نیک‌نژاد</b>، معاون وزارت راه و شهرسازی، روز دوشنبه در اصفهان گفت: سازمان برنامه و بودجه ۱۲ هزار میلیارد تومان به این طرح اختصاص داده است.</p>
        <p>نیک‌نژاد افزود که قطعه تهران به قم تا اسفند ۱۴۰۳ آماده می‌شود و نخستین قطار آزمایشی ساعت ۸ صبح از تهران حرکت خواهد کرد.</p>
      ]]></content:encoded>
    </item>
    <item>
      <title>بانک مرکزی: تورم ماهانه به ۲.۸ درصد رسید</title>
      <link>https://news.example.org/news/100102/تورم-ماهانه?utm_source=rss</link>
      <category>اقتصاد</category>
      <pubDate>۱۴۰۳/۰۲/۳۱ ۱۲:۳۰</pubDate>
      <description>مریم دادگستر، سخنگوی بانک مرکزی، دیروز در تهران از کاهش تورم خبر داد.</description>
      <content:encoded><![CDATA[
        <p>مریم دادگستر در نشست خبری گفت که تورم ماهانه در فروردین ۱۴۰۳ به ۲.۸ درصد رسیده است.</p>
        <p>به گفته دادگستر، بانک مرکزی سقف وام خانه‌های روستایی را به ۳۵۰ میلیون تومان افزایش می‌دهد و گزارش آن را به مجلس شورای اسلامی می‌فرستد.</p>
      ]]></content:encoded>
    </item>
    <item>
      <title>سازمان ملل برای احیای تالاب‌های ایران و عراق ۲۵ میلیون دلار کنار گذاشت</title>
      <link>https://news.example.org/news/100103/احیای-تالاب‌ها</link>
      <category>محیط زیست</category>
      <pubDate>Tue, 21 May 2024 06:15:00 GMT</pubDate>
      <description>نمایندگان ایران و عراق در ژنو بر سر طرحی پنج‌ساله توافق کردند.</description>
      <content:encoded><![CDATA[
        <p>سازمان ملل اعلام کرد که ۴۰ درصد این مبلغ در استان خوزستان هزینه می‌شود.</p>
        <p>کامران سپهری‌راد، معاون سازمان حفاظت محیط زیست، گفت نشست بعدی ۱۵ خرداد در بغداد برگزار خواهد شد.</p>
      ]]></content:encoded>
    </item>
    <item>
      <title>دانشگاه تبريز و دانشگاه تهران آزمايشگاه مشترك زلزله مي‌سازند</title>
      <link>https://news.example.org/news/100104/آزمایشگاه-زلزله</link>
      <category>دانش</category>
      <pubDate>2024-05-21T11:45:00</pubDate>
      <description>دكتر ليلا فرهمند گفت اين آزمايشگاه با 800 ميليارد ريال اعتبار در تبريز ساخته مي‌شود و وزارت علوم 30 درصد آن را مي‌پردازد.</description>
    </item>
    <item>
      <title>دیدار پرسپولیس و سپاهان به جمعه افتاد</title>
      <link>https://news.example.org/news/100105/دیدار-پرسپولیس-و-سپاهان</link>
      <category>ورزش</category>
      <pubDate>Wed, 22 May 2024 18:20:00 +0330</pubDate>
      <description>فدراسیون فوتبال اعلام کرد این بازی جمعه ۴ خرداد ساعت ۱۹:۳۰ در اصفهان برگزار می‌شود. سعید کوهستانی داور این دیدار است.</description>
    </item>
    <item>
      <title>بارش‌ها در خرم‌آباد ۱۸ درصد بیشتر از پارسال شد</title>
      <link>https://news.example.org/news/100106/بارش-خرم‌آباد</link>
      <category>استان‌ها</category>
      <pubDate>Thu, 23 May 2024 07:05:00 +0330</pubDate>
      <description>سازمان هواشناسی برای استان لرستان و استان کرمانشاه هشدار سیل داد. جمعیت هلال احمر از تهران نیروی کمکی به خرم آباد فرستاده است.</description>
    </item>
  </channel>
</rss>
